"""Decide which column is which, in files, frames and lists of dicts.

The user's ``columns`` come first, then the names, then the order.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, is_dataclass
from functools import cached_property, lru_cache
from itertools import chain, product
from numbers import Integral
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw

from .._utils import INVISIBLE

Columns = Mapping[str, str | int | None] | Sequence[str | int] | None
SLOTS = ("subject", "verb", "object")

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
_VAGUE_PAIRS = (
    ("agent actor", "patient theme target"),
    ("entity item", "value"),
    ("start left first", "end right third"),
)
_PAIRS = _CLEAR_PAIRS + _EDGE_PAIRS + _VAGUE_PAIRS
_VERBS = (
    "verb predicate pred relation rel relationship relationtype relationshiptype "
    "reltype edgetype verbe verbo prädikat prédicat predicado predicato предикат 谓语 "
    "关系"
)
_VAGUE_VERBS = (
    "v p r property prop attribute action event displayrelation metaedge etype edge "
    "interaction link label type kind key root second"
)
KNOWN_NAMES = frozenset(" ".join([*chain(*_PAIRS), _VERBS, _VAGUE_VERBS]).split())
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
_KINDS = {
    "count": r"(sum ?(of)?|total|raw|n|num|number ?of|triple)? ?"
    r"(count|cnt|frq|freq|frequency|frequencie|(co ?)?occurr?ence) ?s? ?"
    r"(sum|total|raw|abs)?|count ?of.+|n|(grand ?)?total|sum|tally"
    r"|anzahl|häufigkeit|fréquence|frecuencia|frequência|frequenza|частота|频次|次数",
    "id": r"(.* )?(id|idx|index)( .*)?|(row|line|no|nr)( no)?|unnamed 0",
    "metadata": r"(label|class|category|score|confidence|rating|plausible|typical|split"
    r"|fold|rank|year|date|time|timestamp|page|text|sent|sentence|doc|document)( no)?",
    "weight": r"(.* )?(counts?|cnt|freq|frequency|weights?)( .*)?"
    r"|(n|nb|num|number|total)( .*)?|len|size|hits|times|support|mentions",
    "vague verb": "|".join(name for name in _VAGUE_VERBS.split() if len(name) > 1),
}
_UNNAMED = re.compile(r"((v|x|c|f|var|col|column|field|unnamed)?\d+)?")
_NUMBER = re.compile(r"[-+]?[\d.,\s']*\d([eE][-+]?\d+)?")
_SAMPLE_ROWS, _SAMPLE_VALUES = 2**18, 100


def fields_of(row: Any) -> dict[Any, Any] | None:
    """Return the fields of a dict, named tuple, dataclass or pydantic model.

    Nested fields get names such as ``source.id``. Any other row gives None.
    """
    if hasattr(row, "_asdict"):
        row = row._asdict()
    elif hasattr(row, "model_dump"):
        row = row.model_dump()
    elif is_dataclass(row) and not isinstance(row, type):
        row = asdict(row)
    if not isinstance(row, Mapping):
        return None
    fields = {}
    for name, value in row.items():
        if isinstance(value, Mapping):
            fields.update({f"{name}.{key}": item for key, item in value.items()})
        else:
            fields[name] = value
    return fields


def named_columns(X: Any) -> dict[Any, Any] | None:
    """Return the columns of a frame, or of a list of rows with named fields."""
    if isinstance(X, list | tuple) and X and fields_of(X[0]) is not None:
        rows = [fields_of(row) or {} for row in X]
        names = dict.fromkeys(chain.from_iterable(rows))
        return {name: [row.get(name) for row in rows] for name in names}
    if not nw.dependencies.is_into_dataframe(X):
        return None
    frame = nw.from_native(X, eager_only=True)
    return {name: frame.get_column(name) for name in frame.columns}


def text_of(cell: Any) -> Any:
    """Return the text of a spaCy span or token, or of a list of them; else the cell."""
    parts = cell if isinstance(cell, list) and cell else [cell]
    if all(isinstance(getattr(part, "text", None), str) for part in parts):
        return " ".join(part.text for part in parts)
    return cell


def is_number(cell: str) -> bool:
    """Tell whether text is a number, with any decimal mark."""
    return _NUMBER.fullmatch(cell) is not None


def is_value(cell: str) -> bool:
    """Tell whether text is a number or a truth value."""
    return is_number(cell) or cell.lower() in ("true", "false", "yes", "no")


@lru_cache(4096)  # each call of transform asks again
def _words(name: str) -> str:
    name = re.sub(INVISIBLE, "", name[:200]).strip()
    name = re.sub("(?<=[a-z])(?=[A-Z][a-z]|ID)", "_", name).lower()
    for pattern, replacement in _REWRITES.items():
        name = re.sub(pattern, replacement, name)
    return " ".join(re.findall(r"[^\W_]+", name))


def column_key(label: object) -> str:
    """Normalise a column's name: ``Subject_1`` is ``subject1``."""
    return _words(str(label)).replace(" ", "")


def is_named_like(label: object, *kinds: str) -> bool:
    """Tell whether a column's name is of one of the kinds in ``_KINDS``."""
    return any(re.fullmatch(_KINDS[kind], _words(str(label))) for kind in kinds)


def is_unnamed(label: object) -> bool:
    """Tell whether a column has no name, or one like ``0``, ``V1`` or ``column_2``."""
    return _UNNAMED.fullmatch(column_key(label)) is not None


def find_columns(labels: Sequence[object], names: Sequence[str]) -> dict[str, int]:
    """Find those of `names` that exactly one column has, in any usual spelling."""
    keys = list(map(column_key, labels))
    if {"subjecthead", "objecthead"} <= {*keys}:  # from describe_phrases
        keys = ["" if key in SLOTS else key for key in keys]  # whose heads are counted
    found = {name: _find(keys, name) for name in names}
    for n in (name.removeprefix("subject") for name in names if "subject" in name):
        own = [key.removesuffix(n) if key.endswith(n) else "" for key in keys]
        found |= {s + n: i for s, i in zip(SLOTS, _find_slots(own), strict=True)}
    return {name: position for name, position in found.items() if position is not None}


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
        # Any other column could be a slot, except a count, an id or a slot's attribute.
        details = (*(names.split()[0] for names in pair), "properties", "weight")
        others = [
            i
            for i, key in enumerate(keys)
            if key and i not in (subject, verb, object_)
            if not (key.startswith(details) or is_named_like(key, "count", "id"))
        ]
        is_clear = pair in _CLEAR_PAIRS or (pair in _EDGE_PAIRS and subject < object_)
        is_in_order = subject < verb < object_
        if is_in_order and keys[subject] == "source" and verb - 1 in others:
            continue  # as in source, company, action, target
        if is_in_order or not others or (is_clear and verb == clear_verb):
            return subject, verb, object_
    return None, None, None


def without_row_ids(labels: Sequence[Any], free: list[int], needed: int) -> list[int]:
    """Drop leading index columns, as long as enough columns are left."""
    while len(free) > needed and (
        is_named_like(labels[free[0]], "id") or (labels[free[0]] == "" and any(labels))
    ):
        free = free[1:]
    return free


class Value(NamedTuple):
    """The column of numbers beside the words."""

    name: str
    spellings: Sequence[str] = ()


COUNT = Value("count")  # unlike other values, optional


@dataclass(frozen=True)
class ColumnRule:
    """The columns that a table should have, and the user's options for them."""

    layouts: Sequence[Sequence[str]]  # the names of the columns of words; any one set
    value: Value | None
    needs_counts: bool = True  # or else a doubtful count is left out
    columns: Columns = None
    option: str = ""  # how the caller spells ``columns={}``, if it has that option

    @property
    def min_width(self) -> int:
        """The fewest columns that can hold a layout."""
        return min(map(len, self.layouts))

    @cached_property
    def own_labels(self) -> list[str]:
        """``columns`` if it lists our own names, which then label the table's."""
        labels = self.columns if isinstance(self.columns, list | tuple) else ()
        labels = list(map(str, labels))
        return labels if any(set(n) <= set(labels) for n in self.layouts) else []

    @cached_property
    def given(self) -> Mapping[str, Any]:
        """Any other ``columns``, as a mapping from our names."""
        columns, words = self.columns, self.layouts[0]
        names = [*words, self.value.name] if self.value else words
        if columns is None or self.own_labels:
            return {}
        is_list = isinstance(columns, list | tuple)
        if is_list and len(words) <= len(columns) <= len(names):
            columns = dict(zip(names, columns, strict=False))
        if isinstance(columns, Mapping) and all(
            name in set(names).union(*self.layouts)
            and (isinstance(given, str | Integral) or (name, given) == ("count", None))
            for name, given in columns.items()
        ):
            return columns
        raise ValueError(
            f"columns must give the name or the position of {', '.join(names)}: all in "
            f"that order, or some of them by name. Got {self.columns!r:.200}."
        )

    def is_header(self, row: Sequence[str], *, surely: bool = False) -> bool:
        """Tell whether a row has the user's names or ours.

        One that may be a phrase, like *source link target*, is not `surely` a header.
        """
        verb = find_columns(row, self.layouts[0]).get("verb") if surely else None
        if verb is not None and is_named_like(row[verb], "vague verb"):
            return False
        given = {column_key(c) for c in self.given.values() if isinstance(c, str)}
        keys = set(map(column_key, row))
        return (bool(given) and given <= keys) or any(
            keys.union(find_columns(row, names)) >= set(names) for names in self.layouts
        )

    def choose(
        self, origin: str, labels: Sequence[Any], columns: Sequence[Any]
    ) -> tuple[Sequence[str], dict[str, int]]:
        """Return one of the layouts, and the positions of its columns and the value.

        A column with no name has the label "". The `columns`, lists or series, are
        looked at only where the names leave a doubt.
        """
        if (own := self.own_labels) and not self.is_header(labels):
            labels = [*own, *labels[len(own) :]][: len(labels)]
        return _ColumnMatcher(self, origin, list(labels), columns).match()


@dataclass(frozen=True)
class _ColumnMatcher:
    """A rule, applied to one table."""

    rule: ColumnRule
    origin: str
    labels: list[Any]
    columns: Sequence[Any]

    def match(self) -> tuple[Sequence[str], dict[str, int]]:
        rule, labels = self.rule, self.labels
        given = {n: self.position(c) for n, c in rule.given.items() if c is not None}
        if len(set(given.values())) < len(given):
            raise ValueError(f"columns= gives one column of {self.origin} twice.")
        free = [i for i in range(len(labels)) if i not in given.values()]
        free = [i for i in free if labels[i] != "" or self.cells(i)]
        visible = [label if i in free else "" for i, label in enumerate(labels)]
        for names in rule.layouts:
            found = find_columns(visible, names) | given
            if is_named := found.keys() >= set(names):
                found = found if given else self.with_words_for_ids(found)
                break
        else:
            names = rule.layouts[0]
            found = given | self.by_order([n for n in names if n not in given], free)
        verb = found.get("verb") if "verb" not in given else None
        if verb is not None and is_named_like(labels[verb], "vague verb"):
            kinds = {cell.lower() for cell in self.cells(verb)}
            if all(map(is_value, kinds - {"directed", "undirected"})):  # as in Gephi
                raise self.error()
        if rule.value is None or rule.value.name in rule.given:
            return names, found

        rest = [i for i in free if i not in found.values()]
        if rule.value is COUNT:
            if given.keys() >= set(names):
                rest = [i for i in rest if not is_unnamed(labels[i])]
            return names, found | self.counts(rest, found, is_named)
        if is_named and any(labels):
            rest = [i for i in rest if column_key(labels[i]) in rule.value.spellings]
        if len(rest) != 1:
            raise self.error()
        return names, found | {rule.value.name: rest[0]}

    def cells(self, position: int) -> list[str]:
        """Return some of a column's first distinct values, as text."""
        cells = self.columns[position][:_SAMPLE_ROWS]
        cells = cells if isinstance(cells, list) else cells.drop_nulls().to_list()
        texts = dict.fromkeys(str(cell).strip() for cell in cells if cell is not None)
        return list(filter(None, texts))[:_SAMPLE_VALUES]

    def holds_values(self, position: int) -> bool:
        return all(map(is_value, self.cells(position)))

    def holds_ids(self, position: int) -> bool:
        return all(cell[-1].isdigit() for cell in self.cells(position))

    def position(self, column: str | int) -> int:
        """Find a column that the user gave by its name or its position."""
        labels = self.labels
        if isinstance(column, str):
            for spell in (str, column_key):
                if (spellings := list(map(spell, labels))).count(spell(column)) == 1:
                    return spellings.index(spell(column))
        elif 0 <= column < len(labels):
            return int(column)
        lack = "not exactly one" if isinstance(column, str) else "none at position"
        raise ValueError(
            f"{self.origin} has {self.summary()}, and {lack} {column!r:.60}. Give "
            "columns= names from the header, or positions counted from 0."
        )

    def with_words_for_ids(self, found: dict[str, int]) -> dict[str, int]:
        """Prefer the words that Wikidata and KGTK give beside each column of ids."""
        keys = list(map(column_key, self.labels))
        beside = {name: f"{keys[position]}label" for name, position in found.items()}
        if set(beside.values()) <= set(keys) and self.holds_ids(min(found.values())):
            return {name: keys.index(key) for name, key in beside.items()}
        return found

    def by_order(self, names: list[str], free: list[int]) -> dict[str, int]:
        """Assign columns from left to right, unless their names or cells conflict."""
        labels, value = self.labels, self.rule.value
        free = without_row_ids(labels, free, len(names))
        has_rating = value and value is not COUNT and value.name not in self.rule.given
        ends = [free[0], free[-1]] if has_rating and len(free) > len(names) else []
        if list(map(self.holds_values, ends)) == [True, False]:
            free = [*free[1:], free[0]]  # some sets put their ratings first
        found, rest = dict(zip(names, free, strict=False)), free[len(names) :]
        unknown = [i for i in rest if not is_named_like(labels[i], "id", "metadata")]
        steps = {str(labels[i]).rpartition("__")[0] for i in found.values()}
        if (
            len(found) < len(names)
            or any(_suggests_another(labels[i], n, names) for n, i in found.items())
            or len(steps) > 1  # a ColumnTransformer puts its first step's columns first
            or len(unknown) > (value is not None)
            or not all(any(map(is_value, self.cells(i))) for i in unknown)
        ):
            raise self.error()
        # With further columns, the words might start further right.
        if rest and (
            is_named_like(labels[free[0]], "id", "metadata")
            or self.holds_values(free[0])
            or [i for i in free[:3] if self.holds_ids(i)] == free[:1]
        ):
            raise self.error()
        return found

    def counts(
        self, rest: list[int], found: dict[str, int], is_named: bool
    ) -> dict[str, int]:
        """Find the counts among the `rest`, if there are any."""
        rule, labels = self.rule, self.labels
        sure = [i for i in rest if column_key(labels[i]) == "count"]
        if len(sure) == 1:
            return {"count": sure[0]}

        def may_be_counts(label: Any) -> bool:
            if is_named_like(label, "id", "metadata"):
                return is_named_like(label, "count")
            if not is_named:
                return column_key(label) not in ("y", "target")
            return is_named_like(label, "count", "weight") or is_unnamed(label)

        rest = [i for i in rest if may_be_counts(labels[i])]
        rest = [i for i in rest if i or labels[i] != ""]  # not a frame's index
        rest = [i for i in rest if any(map(is_number, self.cells(i)))]
        sure = [i for i in rest if is_named_like(labels[i], "count")]
        if all(map(is_unnamed, labels)):
            sure = [i for i in rest if _look_like_counts(self.cells(i))]
        if len(sure) == 1:
            return {"count": sure[0]}
        if not rest or not rule.needs_counts:
            return {}
        position = (sure or rest)[0]
        column = position if is_unnamed(labels[position]) else str(labels[position])
        advice = "Name it 'count' if it holds the counts, or else drop it."
        if rule.option:
            words = found if rule.columns else {}
            yes, no = (rule.option.format(words | {"count": c}) for c in (column, None))
            advice = f"Pass {yes} if it holds them, or {no} to count each row once."
        raise ValueError(
            f"{self.origin}: cannot tell whether the column {column!r:.60} holds the "
            f"counts. {advice}"
        )

    def summary(self) -> str:
        if any(self.labels):
            return f"the columns {self.labels!r:.400}"
        first = [next(iter(self.cells(i)), "")[:30] for i in range(len(self.labels))]
        return f"{len(first)} column(s) with no names, starting {first!r:.400}"

    def error(self) -> ValueError:
        rule = self.rule
        wanted = " or ".join(", ".join(dict.fromkeys(n)) for n in rule.layouts)
        if rule.value is COUNT:
            wanted += " and, optionally, count"
        elif rule.value:
            wanted += f"; and exactly one of {', '.join(rule.value.spellings)}"
        advice = "say which is which with columns=" if rule.option else "select them"
        return ValueError(
            f"{self.origin} has {self.summary()}; expected {wanted}. Cannot tell which "
            f"is which: give each of those names to one column, or {advice}."
        )


def _suggests_another(label: object, name: str, names: Sequence[str]) -> bool:
    """Tell whether a column's label suggests something other than `name`."""
    words = {column_key(label), *(w for w in _words(str(label)).split() if len(w) > 1)}
    meanings = words & set(names)
    if "subject" in names:
        subjects, objects = map(" ".join, zip(*_CLEAR_PAIRS, *_EDGE_PAIRS, strict=True))
        spellings = zip(SLOTS, (subjects, _VERBS, objects), strict=True)
        meanings |= {slot for slot, usual in spellings if words & set(usual.split())}
        meanings |= {"verb"} if is_named_like(label, "vague verb") else set()
    return is_named_like(label, "count") or (bool(meanings) and name not in meanings)


def _look_like_counts(cells: Sequence[str]) -> bool:
    """Rule out class labels, confidences and years. A column of ones is counts."""
    ones, fractions, years = (
        all(re.fullmatch(pattern, cell) for cell in cells)
        for pattern in (
            r"1([.,]0+)?",
            r"-?(1([.,]0+)?|0?([.,]\d+)?)",
            r"(1[5-9]|20)\d\d",
        )
    )
    classes = set(cells) == set(map(str, range(len(cells))))
    return ones or not (classes or fractions or years)
