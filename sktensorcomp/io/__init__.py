"""Reading users' tables and word vectors."""

from typing import TYPE_CHECKING

import lazy_loader

from ._columns import (
    COUNT,
    ColumnRule,
    Columns,
    Value,
    column_key,
    fields_of,
    find_columns,
    is_unnamed,
    named_columns,
    text_of,
    without_row_ids,
)
from ._streams import open_stream, read_strings
from ._vectors import encode, read_vectors

if TYPE_CHECKING:
    from ._table import Table, read_triples
else:  # they import polars, which a list of tuples does not need
    __getattr__, *_ = lazy_loader.attach(
        __name__, submod_attrs={"_table": ["Table", "read_triples"]}
    )
