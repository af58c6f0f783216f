"""Tables, vectors, and the archive in which corpora and models are stored."""

from ._archive import (
    WrongFile,
    phrases_from_contents,
    phrases_to_contents,
    read_archive,
    table_from_contents,
    table_to_contents,
    write_archive,
)
from ._column_names import column_key, find_columns, is_unnamed
from ._column_rule import COUNT, ColumnRule, Columns, Value, without_row_ids
from ._frames import distinct_cells, fields_of, named_columns, text_of
from ._streams import open_stream, read_strings
from ._table import Table, read_triples
from ._vectors import encode, table_from_vectors
