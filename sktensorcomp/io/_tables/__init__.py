"""Tables of words and numbers: from a file or frame to a grid, and to its columns."""

from ._coded import stack, values_of
from ._expected import Columns, Value
from ._table import Table, read_table
