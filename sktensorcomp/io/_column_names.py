"""What the names of a table's columns mean."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, product

from .._utils import INVISIBLE

# Each list is in order of preference. Subject and object count only as a pair, since
# "source" alone is as often where a fact came from.
_CLEAR_PAIRS = (
    (
        "subject subj sub sbj s subjekt sujet sujeto sujeito soggetto субъект 主语",
        "object obj o objekt objet objeto oggetto объект 宾语",
    ),
    ("head h 头实体", "tail t 尾实体"),
)
_EDGE_PAIRS = (
    ("source src sourcenode", "target tgt destination dest dst targetnode"),
    ("from fromnode startnode", "to tonode endnode"),
    ("arg0 argument0 a0", "arg1 argument1 a1"),
    ("arg1 argument1", "arg2 argument2"),
    ("entity1 ent1 e1 node1 noun1", "entity2 ent2 e2 node2 noun2"),
    ("nsubj xname lhs", "dobj yname rhs"),
)
_EVERYDAY_PAIRS = (
    ("agent actor", "patient theme target"),
    ("entity item", "value"),
    ("start left first", "end right third"),
)
_PAIRS = _CLEAR_PAIRS + _EDGE_PAIRS + _EVERYDAY_PAIRS
_VERBS = (
    "verb predicate pred relation rel relationship relationtype relationshiptype "
    "reltype edgetype verbe verbo prädikat prédicat predicado predicato предикат 谓语 "
    "关系"
)
_VAGUE_VERBS = (
    "v p r property prop attribute action event displayrelation metaedge etype edge "
    "interaction link label type kind key root second"
)
# Of head_id and head_label, the one with the words comes first.
_ENDINGS = " s name text entity word lemma phrase head node value label id uri"
_REWRITES = {
    r"^.*\w__(?=\w)": "",  # the step of a ColumnTransformer
    r"^\w\.(?=subj|verb|obj|pred|head|rel|tail)": "",  # the table of a query
    # Neo4j's import files, its APOC exports and its queries
    r"^\w*:start_id(\(.*\))?$|^_start$": "subject",
    r"^\w*:end_id(\(.*\))?$|^_end$": "object",
    r"^\w*:type$|^_type$|^type\(\w+\)$": "verb",
    r":(int|long|float|double|string)$": "",
}

_COUNT = re.compile(
    r"(sum(of)?|total|raw|n|num|numberof|triple)?"
    r"(count|cnt|frq|freq|frequency|frequencie|(co)?occurr?ence)s?(sum|total|raw|abs)?"
    r"|countof.+|n|total|grandtotal|sum|tally"
    r"|anzahl|häufigkeit|fréquence|frecuencia|frequência|frequenza|частота|频次|次数"
)
_LIKE_COUNT = re.compile(
    r"\b(counts?|cnt|freq|frequency|weights?)\b"
    r"|^(n|nb|num|number|total)\b|^(len|size|hits|times|support|mentions)$"
)
_ROW_ID = re.compile(r"(.* )?(id|idx|index)( .*)?|(row|line|no|nr)( no)?|unnamed 0")
_NO_COUNT = re.compile(
    r"(label|class|category|score|confidence|rating|plausible|typical|split"
    r"|fold|rank|year|date|time|timestamp|page|text|sent|sentence|doc|document)( no)?"
)
_NUMBERED = re.compile(r"(v|x|c|f|var|col|column|field|unnamed|)(\d+)")
_MAX_NAME_LENGTH = 200

KNOWN_NAMES = frozenset(" ".join([*chain(*_PAIRS), _VERBS, _VAGUE_VERBS]).split())


def column_key(label: object) -> str:
    """Reduce a column's name to what matters: ``Subject_1`` is ``subject1``."""
    return _words(label).replace(" ", "")


def find_columns(labels: Sequence[object], names: Sequence[str]) -> dict[str, int]:
    """Find those of `names` that exactly one column has, in any usual spelling."""
    keys = list(map(column_key, labels))
    found = {name: _find(keys, name) for name in names}
    for number in (name[4:] for name in names if re.fullmatch(r"verb\d?", name)):
        slots = [f"{slot}{number}" for slot in ("subject", "verb", "object")]
        if slots[0] in names:
            own = [k.removesuffix(number) if k.endswith(number) else "" for k in keys]
            found |= dict(zip(slots, _find_slots(own), strict=True))
    return {name: position for name, position in found.items() if position is not None}


def suggests_another(label: object, name: str, names: Sequence[str]) -> bool:
    """Tell whether a column's name speaks against reading it as `name`."""
    key = column_key(label)
    words = {key, *(word for word in _words(label).split() if len(word) > 1)}
    meanings = words & set(names)
    if "subject" in names:
        for pair in _CLEAR_PAIRS + _EDGE_PAIRS:
            for slot, spellings in zip(("subject", "object"), pair, strict=True):
                meanings |= {slot} if words & set(spellings.split()) else set()
        if words & set(_VERBS.split()) or has_vague_verb_name(label):
            meanings.add("verb")
    return is_count(label) or (bool(meanings) and name not in meanings)


def has_vague_verb_name(label: object) -> bool:
    """Tell whether it is named like ``label`` or ``type``, which may hold no verb."""
    return len(key := column_key(label)) > 1 and key in _VAGUE_VERBS.split()


def is_count(label: object) -> bool:
    """Tell whether a column is named like counts."""
    return _COUNT.fullmatch(column_key(label)) is not None


def may_be_count(label: object) -> bool:
    """Tell whether it is named like ``weight``, which may or may not be counts."""
    return _LIKE_COUNT.search(_words(label)) is not None


def is_row_id(label: object) -> bool:
    """Tell whether a column is named like an index."""
    return _ROW_ID.fullmatch(_words(label)) is not None


def is_no_count(label: object) -> bool:
    """Tell whether a column's name says that its numbers are something else."""
    return is_row_id(label) or _NO_COUNT.fullmatch(_words(label)) is not None


def is_unnamed(label: object) -> bool:
    """Tell whether a column has no name, or one like ``0``, ``V1`` or ``column_2``."""
    key = column_key(label)
    return not key or _NUMBERED.fullmatch(key) is not None


def _words(label: object) -> str:
    return _split_name(str(label)[:_MAX_NAME_LENGTH])


@lru_cache(4096)  # each call of transform asks again
def _split_name(name: str) -> str:
    name = re.sub(
        "(?<=[a-z])(?=[A-Z][a-z]|ID)", "_", re.sub(INVISIBLE, "", name).strip()
    )
    for pattern, replacement in _REWRITES.items():
        name = re.sub(pattern, replacement, name.lower())
    return " ".join(re.findall(r"[^\W_]+", name))


def _find(keys: list[str], spellings: str) -> int | None:
    for ending, name in product(_ENDINGS.split(" "), spellings.split()):
        if (key := name + ending) in keys:
            return keys.index(key) if keys.count(key) == 1 else None
    return None


def _find_slots(keys: list[str]) -> Sequence[int | None]:
    """Find all three slots, or none."""
    clear_verb = _find(keys, _VERBS)
    verb = _find(keys, _VAGUE_VERBS) if clear_verb is None else clear_verb
    for pair in _PAIRS:
        subject, object_ = (_find(keys, spellings) for spellings in pair)
        if subject is None or verb is None or object_ is None:
            continue
        # A rival could hold a slot, unlike a count, an id or a slot's own detail.
        details = (*(names.split()[0] for names in pair), "properties", "weight")
        has_rival = any(
            key and not (key.startswith(details) or is_count(key) or is_row_id(key))
            for position, key in enumerate(keys)
            if position not in (subject, verb, object_)
        )
        is_sure = pair in _CLEAR_PAIRS or (pair in _EDGE_PAIRS and subject < object_)
        if (
            subject < verb < object_
            or not has_rival
            or (is_sure and verb == clear_verb)
        ):
            return subject, verb, object_
    return None, None, None
