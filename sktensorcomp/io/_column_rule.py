"""The one rule for which column is which, in files, frames and lists of dicts.

The user's ``columns`` come first, then the names, then the order.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple

from ._column_names import (
    column_key,
    find_columns,
    has_vague_verb_name,
    is_count,
    is_no_count,
    is_row_id,
    is_unnamed,
    may_be_count,
    suggests_another,
)

Columns = Mapping[str, str | int | None] | Sequence[str | int] | None
_NUMBER = re.compile(r"[-+]?[\d.,\s']*\d([eE][-+]?\d+)?")


class Value(NamedTuple):
    """The column of numbers beside the words."""

    name: str
    spellings: Sequence[str] = ()


COUNT = Value("count")  # unlike other values, optional


def is_number(cell: str) -> bool:
    """Tell whether text is a number, with any decimal mark."""
    return _NUMBER.fullmatch(cell) is not None


def is_value(cell: str) -> bool:
    """Tell whether text is a number or a label."""
    return is_number(cell) or cell.lower() in ("true", "false", "yes", "no")


@dataclass(frozen=True)
class ColumnRule:
    """What a table should hold, and what the user has said about it."""

    layouts: Sequence[Sequence[str]]  # the names of the columns of words; any one set
    value: Value | None
    needs_counts: bool = True  # or else a doubtful count is left out
    columns: Columns = None
    option: str = ""  # how the caller spells ``columns={}``, if it has that option

    @property
    def min_width(self) -> int:
        """The fewest columns that can hold a layout."""
        return min(map(len, self.layouts))

    def is_header(self, row: Sequence[str]) -> bool:
        """Tell whether a row has the names that the user gave, or else ours."""
        given = [c for c in self._given().values() if isinstance(c, str)]
        keys = set(map(column_key, row))
        if given and keys.issuperset(map(column_key, given)):
            return True
        return any(keys.union(find_columns(row, n)) >= set(n) for n in self.layouts)

    def is_sure_header(self, row: Sequence[str]) -> bool:
        """Tell whether it is a header and no phrase, unlike *source link target*."""
        verb = find_columns(row, self.layouts[0]).get("verb")
        return self.is_header(row) and (
            verb is None or not has_vague_verb_name(row[verb])
        )

    def choose(
        self, origin: str, labels: Sequence[Any], cells: Callable[[int], Sequence[str]]
    ) -> tuple[Sequence[str], dict[str, int]]:
        """Return one of the layouts, and the positions of its columns and the value.

        A column with no name has the label "". `cells` gives some of a column's
        distinct values as text, and is called only where the names leave a doubt.
        """
        if (own := self._own_labels()) and not self.is_header(labels):
            labels = [*own, *labels[len(own) :]][: len(labels)]
        given = {
            name: _position(origin, labels, column)
            for name, column in self._given().items()
            if column is not None
        }
        if len(set(given.values())) < len(given):
            raise ValueError(f"columns= gives one column of {origin} twice.")
        free = [i for i in range(len(labels)) if i not in given.values()]
        free = [i for i in free if labels[i] != "" or cells(i)]
        visible = [label if i in free else "" for i, label in enumerate(labels)]
        for names in self.layouts:
            found = find_columns(visible, names) | given
            if is_named := found.keys() >= set(names):
                break
        else:
            names = self.layouts[0]
            found = given | self._by_order(origin, labels, cells, given, free)
        if is_named and not given:
            found = _with_labels_for_ids(labels, cells, found)
        if "verb" in names and "verb" not in given:
            verb = found["verb"]
            if has_vague_verb_name(labels[verb]) and _holds_no_verb(cells(verb)):
                raise self._refusal(origin, labels, cells)
        if self.value is None or self.value.name in self._given():
            return names, found

        rest = [i for i in free if i not in found.values()]
        if self.value is COUNT:
            is_settled = given.keys() >= set(names)
            rest = [i for i in rest if not (is_settled and is_unnamed(labels[i]))]
            rest = self._counts(origin, labels, cells, rest, found, is_named)
        else:
            if is_named and any(labels):
                spellings = self.value.spellings
                rest = [i for i in rest if column_key(labels[i]) in spellings]
            if len(rest) != 1:
                raise self._refusal(origin, labels, cells)
        return names, found | ({self.value.name: rest[0]} if rest else {})

    def _own_labels(self) -> list[str]:
        """Return a list of our own names, which labels the table's columns."""
        labels = self.columns if isinstance(self.columns, list | tuple) else ()
        labels = list(map(str, labels))
        return labels if any(set(n) <= set(labels) for n in self.layouts) else []

    def _given(self) -> Mapping[str, Any]:
        """Check any other ``columns``, and return it as a mapping from our names."""
        columns, words = self.columns, self.layouts[0]
        names = [*words, self.value.name] if self.value else words
        if columns is None or self._own_labels():
            return {}
        lengths = len(words), len(names)
        if isinstance(columns, list | tuple) and len(columns) in lengths:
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

    def _by_order(
        self,
        origin: str,
        labels: Sequence[Any],
        cells: Callable[[int], Sequence[str]],
        given: dict[str, int],
        free: list[int],
    ) -> dict[str, int]:
        """Read the words from left to right, unless anything speaks against that."""

        def holds_values(position: int) -> bool:
            return all(map(is_value, cells(position)))

        def starts_with_ids() -> bool:
            first, *others = (all(c[-1].isdigit() for c in cells(i)) for i in free[:3])
            is_other = holds_values(free[0]) or is_no_count(labels[free[0]])
            return is_other or (first and not any(others))

        names = [name for name in self.layouts[0] if name not in given]
        free = without_row_ids(labels, free, len(names))
        has_value = self.value is not None and self.value.name not in self._given()
        has_rating = has_value and self.value is not COUNT and len(free) > len(names)
        if has_rating and holds_values(free[0]) and not holds_values(free[-1]):
            free = [*free[1:], free[0]]  # some sets put their ratings first
        found, rest = dict(zip(names, free, strict=False)), free[len(names) :]
        unknown = [i for i in rest if not is_no_count(labels[i])]
        steps = {str(labels[i]).rpartition("__")[0] for i in found.values()}
        if (
            len(found) < len(names)
            or any(suggests_another(labels[i], n, names) for n, i in found.items())
            or len(steps) > 1  # a ColumnTransformer puts its first step's columns first
            # With further columns, the words might be further right.
            or (rest and starts_with_ids())
            or len(unknown) > (self.value is not None)
            or not all(any(map(is_value, cells(i))) for i in unknown)
        ):
            raise self._refusal(origin, labels, cells)
        return found

    def _counts(
        self,
        origin: str,
        labels: Sequence[Any],
        cells: Callable[[int], Sequence[str]],
        rest: list[int],
        found: dict[str, int],
        is_named: bool,
    ) -> list[int]:
        """Return the position of the counts among the `rest`, if there are any."""
        sure = [i for i in rest if column_key(labels[i]) == "count"]
        if len(sure) == 1:
            return sure
        rest = [i for i in rest if not is_no_count(labels[i])]
        rest = [i for i in rest if column_key(labels[i]) not in ("y", "target")]
        rest = [i for i in rest if i or labels[i] != ""]  # a frame's index
        doubtful = [
            i
            for i in rest
            if not is_named
            or any(test(labels[i]) for test in (is_count, may_be_count, is_unnamed))
            if any(map(is_number, cells(i)))
        ]
        sure = [i for i in doubtful if is_count(labels[i])]
        if not sure and all(map(is_unnamed, labels)):
            sure = [i for i in doubtful if not _holds_no_counts(cells(i))]
        if len(sure) == 1:
            return sure
        if not doubtful or not self.needs_counts:
            return []
        position = (sure or doubtful)[0]
        column = position if is_unnamed(labels[position]) else str(labels[position])
        way_out = "Name it 'count' if it holds the counts, or else drop it."
        if self.option:
            given = {n: i for n, i in found.items() if self.columns}
            some, none = (
                self.option.format(given | {"count": c}) for c in (column, None)
            )
            way_out = f"Pass {some} if it holds them, or {none} to count each row once."
        raise ValueError(
            f"{origin}: cannot tell whether the column {column!r:.60} holds the "
            f"counts. {way_out}"
        )

    def _refusal(
        self, origin: str, labels: Sequence[Any], cells: Callable[[int], Sequence[str]]
    ) -> ValueError:
        wanted = " or ".join(", ".join(dict.fromkeys(n)) for n in self.layouts)
        if self.value is COUNT:
            wanted += " and, optionally, count"
        elif self.value:
            wanted += f"; and exactly one of {', '.join(self.value.spellings)}"
        found = f"the columns {list(labels)!r:.400}"
        if not any(labels):
            first = [next(iter(cells(i)), "")[:30] for i in range(len(labels))]
            found = f"{len(labels)} column(s) with no names, starting {first!r:.400}"
        way_out = "say which is which with columns=" if self.option else "select them"
        return ValueError(
            f"{origin} has {found}; expected {wanted}. Cannot tell which is which: "
            f"give each of those names to one column, or {way_out}."
        )


def without_row_ids(labels: Sequence[Any], free: list[int], needed: int) -> list[int]:
    """Leave out the indexes that come first, as long as enough columns are left."""
    while len(free) > needed and (
        is_row_id(labels[free[0]]) or (labels[free[0]] == "" and any(labels))
    ):
        free = free[1:]
    return free


def _with_labels_for_ids(
    labels: Sequence[Any], cells: Callable[[int], Sequence[str]], found: dict[str, int]
) -> dict[str, int]:
    """Prefer the words that Wikidata and KGTK give beside each column of ids."""
    keys = list(map(column_key, labels))
    beside = {name: f"{keys[position]}label" for name, position in found.items()}
    if not set(beside.values()) <= set(keys) or not all(
        re.fullmatch(r"\S*\d", cell) for cell in cells(min(found.values()))
    ):
        return found
    return {name: keys.index(key) for name, key in beside.items()}


def _position(origin: str, labels: Sequence[Any], column: str | int) -> int:
    if isinstance(column, str):
        for spell in (str, column_key):
            if (spellings := list(map(spell, labels))).count(spell(column)) == 1:
                return spellings.index(spell(column))
        found = f"the columns {list(labels)!r:.400}" if any(labels) else "no header"
        raise ValueError(
            f"{origin} has {found}, and not exactly one {column!r:.60}. Correct "
            "columns=, or give positions there."
        )
    if not 0 <= column < len(labels):
        raise ValueError(
            f"{origin} has {len(labels)} column(s), counted from 0, so none at "
            f"position {column}."
        )
    return int(column)


def _holds_no_verb(cells: Sequence[str]) -> bool:
    """Tell whether it has classes, or the kinds of edge that Gephi writes."""
    return all(is_value(c) or c.lower() in ("directed", "undirected") for c in cells)


def _holds_no_counts(cells: Sequence[str]) -> bool:
    """Tell whether it looks like labels, confidences or years. Ones are counts."""
    if all(re.fullmatch(r"1([.,]0+)?", cell) for cell in cells):
        return False
    if set(cells) == set(map(str, range(len(cells)))):
        return True
    patterns = r"-?(1([.,]0+)?|0?([.,]\d+)?)", r"(1[5-9]|20)\d\d"
    return any(all(re.fullmatch(each, cell) for cell in cells) for each in patterns)
