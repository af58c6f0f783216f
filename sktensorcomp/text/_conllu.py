"""Read blocks of CoNLL-U into arrays, and refuse malformed sentences.

This uses NumPy and not polars, which takes three times the processor time to split
the lines and cannot run in a forked process.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter
from pathlib import Path

import numpy as np

from .._utils import kernel

MAX_BYTES = 1_000_000
MAX_WORDS = 1_000
MAX_TRIPLES = 1_000
NONE = -1  # in place of a word's index

Columns = tuple[bytes, ...]
STANDARD = tuple(b"ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC".split())
ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
_REQUIRED = (b"ID",), (b"FORM", b"LEMMA"), (b"HEAD",), (b"DEPREL",)
_HEADER = re.compile(rb"#[ \t]*global\.columns[ \t]*=(.*)", re.IGNORECASE)

_TAB, _NEWLINE, _SPACE, _HASH = b"\t\n #"
_BLANKS = bytes(range(_SPACE + 1))
_NOT_A_NUMBER, _NOT_A_WORD = -1, -2
_BAD_ENCODING = (
    "not text saved as UTF-8 or in the encoding given, or it holds a NUL "
    "(a file from Windows may need encoding='cp1252' or encoding='utf-16')"
)
_BAD_FIELDS = (
    "not the 10 tab-separated fields of a CoNLL-U line, or those that "
    "global.columns names"
)
_BAD_ID = "the word IDs of the sentence do not run 1, 2, 3, ..."
_BAD_HEAD = (
    "HEAD is neither 0 nor the ID of a word in the sentence, as if the text had not "
    "been parsed"
)


@dataclass
class Sentences:
    """A block of CoNLL-U, with the words of its valid sentences."""

    block: bytes
    edges: np.ndarray  # where each field starts, and the last one ends
    first_field: np.ndarray  # per line: an index of `edges`
    ids: np.ndarray  # per line: ID
    head_ids: np.ndarray  # per line: HEAD
    positions: np.ndarray  # per line: its number in the file, or that of its text
    first_lines: np.ndarray  # per sentence, refused or not
    lines: np.ndarray  # per word
    faults: dict[int, str]  # the first bad line of each refused sentence, and why
    marks_agents: bool = False  # whether the scheme has a label for a passive's agent

    @cached_property
    def bounds(self) -> np.ndarray:
        """List the first word of each sentence, and then the number of words."""
        return np.append(np.flatnonzero(self.ids[self.lines] == 1), len(self.lines))

    def heads(self) -> np.ndarray:
        """Return the index of each word's head, or NONE for a root."""
        ids, head_ids = self.ids[self.lines], self.head_ids[self.lines]
        return np.where(head_ids > 0, np.arange(len(ids)) - ids + head_ids, NONE)

    def sentence_of(self, lines: np.ndarray) -> np.ndarray:
        return self.first_lines.searchsorted(lines, "right") - 1

    def column(
        self, field: int, words: np.ndarray | slice = slice(None)
    ) -> tuple[list[str], np.ndarray]:
        """Return a field's distinct values among some words, and each word's id."""
        fields = self.first_field[self.lines[words]] + field
        return _distinct_fields(self.block, self.edges, fields)

    def refuse(self, lines: np.ndarray, causes: str | np.ndarray) -> "Sentences":
        """Drop the sentences that contain these sorted lines, and record the causes."""
        if not len(lines):
            return self
        refused, firsts = np.unique(self.sentence_of(lines), return_index=True)
        causes = np.broadcast_to(np.array(causes, object), lines.shape)
        faults = dict(zip(lines[firsts].tolist(), causes[firsts], strict=True))
        kept = self.lines[~np.isin(self.sentence_of(self.lines), refused)]
        return replace(self, lines=kept, faults=self.faults | faults)


def encode(text: str) -> bytes:
    """Encode as UTF-8, keeping the surrogates that stand for undecodable bytes."""
    return text.encode(errors="surrogatepass")


def parse_conllu(block: bytes, first_line: int) -> Sentences:
    """Parse whole sentences in the bytes of `encode`, with line feeds as line ends."""
    block = block if block.endswith(b"\n") else block + b"\n"
    data = np.frombuffer(block, np.uint8)
    edges, first_field = _split(data)
    n_fields, starts = np.diff(first_field), edges[first_field[:-1]]
    stops = edges[first_field[1:]] - 1
    is_blank, is_comment = starts == stops, data[starts] == _HASH
    has_fields = n_fields == 10
    is_irregular = ~(is_blank | is_comment) & (~has_fields | (data[starts] <= _SPACE))
    for line in np.flatnonzero(is_irregular):  # which may only have trailing blanks
        text = block[starts[line] : stops[line]].rstrip(_BLANKS)
        is_blank[line] = not text
        has_fields[line] = n_fields[line] >= 10 > text.count(b"\t")

    def read(field: int, wanted: np.ndarray, parse: Callable[[str], int]) -> np.ndarray:
        values, ids = _distinct_fields(block, edges, first_field[:-1][wanted] + field)
        numbers = np.full(len(starts), _NOT_A_NUMBER)
        numbers[wanted] = np.fromiter(map(parse, values), int)[ids]
        return numbers

    ids = read(ID, ~(is_blank | is_comment) & (n_fields > 1), _parse_id)
    is_word = ~(is_blank | is_comment) & (ids != _NOT_A_WORD)
    head_ids = read(HEAD, is_word & has_fields, _parse_number)

    # A sentence starts after a blank line, or where the IDs start again.
    counted = np.flatnonzero(is_blank | (ids > 0))
    previous_id = np.zeros_like(ids)
    previous_id[counted[1:]] = np.maximum(ids[counted[:-1]], 0)
    is_break = is_blank | ((ids == 1) & (previous_id > 0))
    offsets = np.maximum.accumulate(starts * is_break)

    checks = {
        _BAD_ENCODING: _is_undecodable(block, starts),
        f"over the limit of {MAX_BYTES:,} bytes in a line or sentence": (
            stops - offsets > MAX_BYTES
        ),
        _BAD_FIELDS: ~is_comment & ~has_fields,
        _BAD_ID: is_word & (ids != 1) & (ids != previous_id + 1),
        f"over the limit of {MAX_WORDS:,} words in a sentence": ids > MAX_WORDS,
        _BAD_HEAD: is_word & (head_ids < 0),
    }
    fails = np.array(list(checks.values())) & ~is_blank
    is_bad = fails.any(axis=0)
    causes = np.array(list(checks), object)[fails[:, is_bad].argmax(axis=0)]
    lines = np.flatnonzero(is_word | is_bad)
    first_lines = lines[np.diff(np.cumsum(is_break)[lines], prepend=-1) > 0]
    per_line = first_field, ids, head_ids, first_line + np.arange(len(starts))
    sentences = Sentences(block, edges, *per_line, first_lines, lines, {})
    return _refuse_bad_trees(sentences.refuse(np.flatnonzero(is_bad), causes))


def _parse_number(text: str) -> int:
    return int(text) if re.fullmatch("[0-9]{1,7}", text) else _NOT_A_NUMBER


def _parse_id(text: str) -> int:
    if re.match("[0-9]+[-.]", text):  # a multiword token or an empty node
        return _NOT_A_WORD
    return _NOT_A_NUMBER if text.startswith("0") else _parse_number(text)


def _is_undecodable(block: bytes, starts: np.ndarray) -> np.ndarray:
    """Mark the lines that have a surrogate, or the zeros of UTF-16."""
    if b"\0" not in block and b"\xed" not in block:
        return np.zeros(len(starts), bool)
    data = np.frombuffer(block, np.uint8)
    is_bad = (data == 0) | ((data == 0xED) & (np.roll(data, -1) >= 0xA0))
    return np.logical_or.reduceat(is_bad, starts)


def _refuse_bad_trees(sentences: Sentences) -> Sentences:
    bounds = sentences.bounds
    is_outside = sentences.heads() >= np.repeat(bounds[1:], np.diff(bounds))
    sentences = sentences.refuse(sentences.lines[is_outside], _BAD_HEAD)
    ancestor = np.append(sentences.heads(), NONE)
    for _ in range(MAX_WORDS.bit_length()):  # each round doubles the distance
        ancestor = ancestor.take(ancestor)
    on_cycles = np.unique(ancestor[ancestor != NONE])
    return sentences.refuse(sentences.lines[on_cycles], "the heads form a cycle")


def _split(data: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return where each field starts, and the first field of each line."""
    ends = np.flatnonzero(data - np.uint8(_TAB) <= _NEWLINE - _TAB)  # tab or line feed
    last_fields = np.flatnonzero(data.take(ends) == _NEWLINE)
    return np.append(-1, ends) + 1, np.append(0, last_fields + 1)


def _distinct_fields(
    block: bytes, edges: np.ndarray, fields: np.ndarray
) -> tuple[list[str], np.ndarray]:
    data, n_slots = np.frombuffer(block, np.uint8), 2 << len(fields).bit_length()
    joined, ids = _number_fields(data, edges, fields, n_slots)
    return joined.tobytes().decode(errors="replace").split("\n")[:-1], ids


@kernel
def _number_fields(
    data: np.ndarray, edges: np.ndarray, fields: np.ndarray, n_slots: int
) -> tuple[np.ndarray, np.ndarray]:
    """Number the fields by a hash table, and join distinct ones with line feeds."""
    # Unsigned indices spare numba its test for negative ones.
    joined, starts = np.empty(len(data), np.uint8), np.zeros(len(fields) + 1, np.int32)
    slots, ids, n_ids = np.full(n_slots, -1, np.int32), np.empty_like(fields), 0
    for at, field in enumerate(fields):
        start, stop, slot = edges[np.uintp(field)], edges[np.uintp(field + 1)] - 1, 0
        for place in range(start, stop):
            slot = slot * 1_000_003 + data[np.uintp(place)]
        is_same = False
        while not is_same:
            slot = (slot + 1) & (n_slots - 1)
            if slots[np.uintp(slot)] < 0:
                slots[slot], end = n_ids, starts[n_ids] + stop - start
                joined[starts[n_ids] : end], joined[end] = data[start:stop], _NEWLINE
                starts[n_ids + 1], n_ids = end + 1, n_ids + 1
            known = np.uintp(slots[np.uintp(slot)])
            place, other = start, starts[known]
            while place < stop and data[np.uintp(place)] == joined[np.uintp(other)]:
                place, other = place + 1, other + 1
            is_same = place == stop and joined[np.uintp(other)] == _NEWLINE
        ids[at] = known
    return joined[: starts[n_ids]], ids


def find_headers(block: bytes, path: Path) -> Iterator[tuple[int, Columns]]:
    """Yield the start and columns of each CoNLL-U Plus header; files may be joined."""
    for match in _HEADER.finditer(block):
        if block[match.start() - 1 : match.start()] in (b"", b"\n"):
            columns = tuple(match[1].upper().split())
            for choices in _REQUIRED:
                if not set(choices) & set(columns):
                    raise ValueError(
                        f"{path} has no {b' or '.join(choices).decode()} among its "
                        "global.columns. Add that column, or parse the text again."
                    )
            yield match.start(), columns


def parse_conllu_plus(
    block: bytes, first_line: int, headers: list[tuple[int, Columns]]
) -> Sentences:
    """Read a block whose columns change at each header. The first header is at 0."""
    ends = [start for start, _ in headers[1:]] + [len(block)]
    parts = (
        block[start:end]
        if columns == STANDARD
        else b"\n".join(_rearrange(block[start:end], columns))
        for (start, columns), end in zip(headers, ends, strict=True)
    )
    return parse_conllu(b"".join(parts), first_line)


def _rearrange(text: bytes, columns: Columns) -> Iterator[bytes]:
    pick = itemgetter(*(columns.index(n) if n in columns else -1 for n in STANDARD))
    for line in text.split(b"\n"):
        fields = line.split(b"\t")
        n_filled = line.rstrip().count(b"\t") + 1
        # Where a form comes first, the word "#" looks like a comment.
        is_comment = line.startswith(b"#") and (n_filled == 1 or columns[0] == b"ID")
        if is_comment or not line.strip():
            yield line
        elif n_filled <= len(columns) <= len(fields):
            yield b"\t".join(pick([*fields, b"_"]))
        else:
            yield line.replace(b"\t", b" ")  # which parse_conllu then refuses
