"""Users' frames and records, as columns."""

from collections.abc import Mapping
from dataclasses import asdict, is_dataclass
from itertools import chain
from typing import Any

import narwhals.stable.v2 as nw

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
    if isinstance(X, list | tuple):
        if not X or fields_of(X[0]) is None:
            return None
        rows = [fields_of(row) or {} for row in X]
        names = dict.fromkeys(chain.from_iterable(rows))
        return {name: [row.get(name) for row in rows] for name in names}
    if not nw.dependencies.is_into_dataframe(X):
        return None
    frame = nw.from_native(X, eager_only=True)
    return {name: frame.get_column(name) for name in frame.columns}


def distinct_cells(column: Any) -> list[str]:
    """Return some of a list's or a series' first distinct values, as text."""
    cells = column[:_SAMPLE_ROWS]
    if not isinstance(cells, list):
        cells = cells.drop_nulls().to_list()
    texts = dict.fromkeys(str(cell).strip() for cell in cells if cell is not None)
    return list(filter(None, texts))[:_SAMPLE_VALUES]


def text_of(cell: Any) -> Any:
    """Return the text of a spaCy span or token, or of a list of them; else the cell."""
    parts = cell if isinstance(cell, list) and cell else [cell]
    if all(isinstance(getattr(part, "text", None), str) for part in parts):
        return " ".join(part.text for part in parts)
    return cell
