"""Lines of text split into cells, by polars' CSV reader."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from .._streams import MAX_LINE_LENGTH, Lines

SEPARATORS = ("\t", ";", ",", "|", " ")
_QUOTED = '"[^"{0}]*(?:""[^"{0}]*)*"'  # takes the characters that it may not hold


def split_blocks(
    path: Path, blocks: Iterable[Lines], separator: str, width: int
) -> Iterator[pl.DataFrame]:
    """Yield the rows of all the blocks of lines; see `split_lines`."""
    bare = rf'(?:[^" \n{separator}][^\n{separator}]*)?'
    field = f" *(?:{_QUOTED.format('')} *|{bare})"
    whole_rows = rf"^(?:{field}(?:[{separator}]{field})*\n)*"
    rest = pl.DataFrame()
    for lines in blocks:
        if separator != " " and not len(rest) and b'"' not in lines.data:
            numbers = pl.int_range(
                lines.numbers.start, lines.numbers.stop, dtype=pl.UInt32, eager=True
            )
            yield _read_cells(lines.data, numbers, separator, width)
            continue
        block = lines.to_frame()
        # Between tabs or spaces a lone quote is a word, as corpus tools write it.
        if separator in "\t ":
            yield split_lines(block, separator, width)
            continue
        block = pl.concat([rest, block]) if len(rest) else block
        block = block.with_columns(pl.col("text").str.strip_chars_end())
        left = (block["text"] + "\n").str.join("").str.replace(whole_rows, "")[0]
        n_left = left.count("\n")
        rest = block.tail(n_left)  # a quoted field may go on in the next block
        if n_left and len(left) > MAX_LINE_LENGTH:
            break
        yield split_lines(block.head(len(block) - n_left), separator, width, stop="")
    if len(rest):
        raise ValueError(
            f"{path}, line {rest['line'][0]}: a quoted field does not end properly. "
            'Close the quote; write a quote inside a field as "".'
        )


def split_lines(
    block: pl.DataFrame, separator: str, width: int, stop: str = r"\n"
) -> pl.DataFrame:
    """Return each row's ``line``, and its first `width` cells as ``0``, ``1``...

    A quoted field ends before any character in `stop`.
    """
    lines = block["text"]
    if separator == " ":
        fields = lines.str.extract_all(_QUOTED.format(r"\t") + r"(?: |$)|\S+")
        lines, separator = fields.list.join("\t"), "\t"
    text = _as_csv(lines, separator, stop + r"\t" * (separator == "\t"))
    return _read_cells(text.encode(), block["line"], separator, width)


def _read_cells(
    data: bytes, numbers: pl.Series, separator: str, width: int
) -> pl.DataFrame:
    """Split lines whose quotes are as polars takes them; `numbers` are the lines'."""
    names = list(map(str, range(width)))
    cells = pl.read_csv(
        f"{separator.join(names)}\n".encode() + data,
        separator=separator,
        infer_schema=False,
        truncate_ragged_lines=True,
    )
    position = pl.int_range(pl.len(), dtype=pl.UInt32)
    if len(cells) < len(numbers):
        breaks = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))
        position += breaks.cum_sum() - breaks
    line = pl.lit(numbers).gather(position).alias("line")
    is_padded = any(byte in data for byte in b" \t\xa0" if byte != ord(separator))
    return cells.select(line, pl.all().str.strip_chars(" \t\xa0") if is_padded else "*")


def _as_csv(lines: pl.Series, separator: str, stop: str) -> str:
    """The lines as one text. polars takes a quote only at the very ends of a field."""
    text = lines.str.join("\n").item() + "\n" * (len(lines) > 0)
    quoted, plain = _QUOTED.format(stop), rf'[^"\n{separator}]*'
    field = f"(?:{quoted}|{plain})"
    if '"' not in text or lines.str.contains(f"^{field}([{separator}]{field})*$").all():
        return text
    inside = rf"[^\n{separator}]"
    return re.sub(
        f'(?<!{inside})(?: *({quoted}) *(?!{inside})|{plain}"{inside}*)',
        lambda match: match[1] or '"' + match[0].replace('"', '""') + '"',
        text,
    )
