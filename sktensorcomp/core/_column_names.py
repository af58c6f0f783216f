"""Which column of a table is which, going by the names that people give them."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain

from ._vocabulary import visible

# Each list is in order of preference. Subject and object count only as a pair, since
# "source" alone is as often where a fact came from.
_CLEAR_PAIRS = (
    (
        "subject subj sub sbj s subjekt sujet sujeto sujeito soggetto субъект 主语",
        "object obj o objekt objet objeto oggetto объект 宾语",
    ),
    ("head h 头实体", "tail t 尾实体"),
    ("subjecthead", "objecthead"),  # from describe_phrases
)
_EDGE_ENDS = (("source src", "target tgt destination dest dst"), ("from", "to"))
_NUMBERED_PAIRS = (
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
_PAIRS = _CLEAR_PAIRS + _EDGE_ENDS + _NUMBERED_PAIRS + _EVERYDAY_PAIRS
_VERBS = (
    "verb predicate pred relation rel relationship relationtype reltype edgetype "
    "verbe verbo prädikat prédicat predicado predicato предикат 谓语 关系"
)
_VAGUE_VERBS = (
    "v p r property prop attribute action event displayrelation metaedge etype edge "
    "interaction link label type kind key root second"
)
_PLURAL = re.compile(r"(?<=..)s$")
_ENDING = re.compile(
    r"(?<=.)(entity|name|label|text|word|lemma|phrase|node|id|uri|value)$"
)

_COUNT = re.compile(
    r"(sum(of)?|total|raw|n|num|numberof|triple)?"
    r"(count|cnt|frq|freq|frequency|frequencie|(co)?occurr?ence)s?(sum|total|raw|abs)?"
    r"|countof.+"
    r"|anzahl|häufigkeit|fréquence|frecuencia|frequência|frequenza|частота|频次|次数"
)
_VAGUE_COUNTS = ("n", "total", "grandtotal", "sum", "tally")
_NO_COUNT = re.compile(
    r"((?!.*valid).*id|.*index.*|.*idx|year|date|time(stamp)?|label|class|split|fold"
    r"|rank|row|line|page|text|sent(ence)?|doc(ument)?|plausible|typical|rating)"
    r"(no|nr|num(ber)?)?|unnamed0"
)


def column_key(name: object) -> str:
    """Reduce a column's name to what matters: ``Subject_1`` is ``subject1``."""
    return re.sub(r"[\s_-]", "", visible(str(name))).lower()


def find_columns(header: Sequence[object], names: Sequence[str]) -> dict[str, int]:
    """The positions of those of `names` that the header has, in any usual spelling."""
    keys = list(map(column_key, header))
    found = {name: keys.index(name) for name in names if name in keys}
    if len(found) == len(names):
        return found
    keys = list(map(_bare, header))
    places = _places(keys)
    others = {name: places.get(name) for name in names}
    for number in (name[4:] for name in names if re.fullmatch(r"verb\d?", name)):
        if f"subject{number}" in names:
            own = [k.removesuffix(number) if k.endswith(number) else "" for k in keys]
            others |= {slot + number: at for slot, at in _find_slots(own).items()}
    return {name: at for name, at in others.items() if at is not None} | found


def is_count(name: object, *, vague: bool = False) -> bool:
    """Whether a column is named like counts; `vague` adds names such as ``total``."""
    key = _bare(name)
    return _COUNT.fullmatch(key) is not None or (vague and key in _VAGUE_COUNTS)


def is_no_count(name: object) -> bool:
    """Whether a column's name says that its numbers are something else."""
    return _NO_COUNT.fullmatch(_bare(name)) is not None


def is_in_order(found: dict[str, int], names: Sequence[str]) -> bool:
    """Whether reading by position would agree with the names that were found."""
    return all(names.index(name) == position for name, position in found.items())


def header_words(names: Collection[str]) -> set[str]:
    """The names, and whatever else `find_columns` knows their columns by."""
    lists = (*chain(*_PAIRS), _VERBS, _VAGUE_VERBS)
    return {*names, *" ".join(lists).split()}


def _bare(name: object) -> str:
    """Without punctuation too, or a query's prefix: ``?s``, ``Freq.``, ``t.verb``."""
    return re.sub(r"^\w\.(?=subj|verb|obj|pred|head|rel|tail)|\W", "", column_key(name))


def _find_slots(keys: list[str]) -> dict[str, int | None]:
    """All three slots, or else what the names that cannot be mistaken say."""
    places = _places(keys)
    clear_verb = _best(places, _VERBS)
    verb = _best(places, _VAGUE_VERBS) if clear_verb is None else clear_verb
    is_alone = sum(bool(key) and not _COUNT.fullmatch(key) for key in keys) == 3
    for pair in _PAIRS:
        subject, object_ = (_best(places, names) for names in pair)
        if subject is None or object_ is None:
            continue
        if verb is not None:
            is_named = clear_verb is not None or len(keys[verb]) == 1
            # Vague names count in the order of a phrase, or with no rival beside them.
            if (
                subject < verb < object_
                or (is_named and pair in _CLEAR_PAIRS)
                or (is_alone and (is_named or pair not in _EVERYDAY_PAIRS))
            ):
                return {"subject": subject, "verb": verb, "object": object_}
        if pair in _CLEAR_PAIRS:
            return {"subject": subject, "verb": clear_verb, "object": object_}
        if pair in _EDGE_ENDS:
            return {"verb": clear_verb, "object": object_}
    return {"verb": clear_verb}


def _places(keys: list[str]) -> dict[str, int | None]:
    """Each name's column, by its own spelling or else a longer one; None if two."""
    places: dict[str, int | None] = {}
    for ending in (_ENDING, _PLURAL, None):
        stems = [ending.sub("", key) for key in keys] if ending else keys
        counts = Counter(stems)
        places |= {s: at if counts[s] == 1 else None for at, s in enumerate(stems)}
    return places


def _best(places: dict[str, int | None], names: str) -> int | None:
    return next((places[name] for name in names.split() if name in places), None)
