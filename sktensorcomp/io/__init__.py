"""Read users' tables and word vectors."""

from ._columns import (
    COUNT,
    SLOTS,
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
from ._table import Table, read_triples, unused_name
from ._vectors import encode, loaded_encoder, read_vectors
