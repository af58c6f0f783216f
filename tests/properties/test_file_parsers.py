"""A sound file gives back what was written, and any other a result or a ValueError."""

import csv
import gzip
import io
import json
import zipfile
from collections import Counter

import numpy as np
import openpyxl
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from sktensorcomp import Corpus, WordTable
from sktensorcomp.cli import main
from sktensorcomp.datasets import (
    load_contrasts,
    load_judgements,
    load_labelled_pairs,
    load_labelled_phrases,
    load_rated_phrases,
)
from sktensorcomp.io import _streams

SVO = ("subject", "verb", "object")
SPELLINGS = [SVO, ("Head", "Relation", "Tail"), (":START_ID", ":TYPE", ":END_ID")]
# No word is a column's name, since it starts with "z".
WORDS = st.text("ab ,;|\"'#é0", max_size=6).map(lambda rest: f"z{rest}".strip())
NOTES = st.text('a ,;"\n', min_size=1, max_size=6).map("note{}".format)
RATINGS = st.integers(-40, 40).map(lambda n: n / 4)


def rows_of(*cells):
    return st.lists(st.tuples(*cells), min_size=1, max_size=8)


def numbered(n_phrases):
    return [f"{slot}{i + 1}" for i in range(n_phrases) for slot in SVO]


@st.composite
def files(draw, header, rows, shuffle=True):
    """The table in some format, with its columns shuffled and a note beside them."""
    table = [[*header, "note"], *([*row, draw(NOTES)] for row in rows)]
    if shuffle:
        order = draw(st.permutations(range(len(table[0]))))
        table = [[row[i] for i in order] for row in table]
    mark = draw(st.sampled_from([*",;|\t ", "json"]))
    if mark == "json":
        text = json.dumps([dict(zip(table[0], r, strict=True)) for r in table[1:]])
    else:
        if mark in "\t ":  # where a row is one line
            table = [[str(cell).replace("\n", "n") for cell in row] for row in table]
        for extra in draw(st.lists(st.sampled_from([[], table[0]]), max_size=2)):
            table.insert(draw(st.integers(1, len(table))), extra)
        writer = csv.writer(
            file := io.StringIO(),
            delimiter=mark,
            quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
        )
        writer.writerows(draw(st.sampled_from([[], [["Title"], []]])) + table)
        text = file.getvalue()
    encoding = draw(st.sampled_from(["utf-8", "cp1252", "utf-16"]))
    return draw(st.sampled_from([bytes, gzip.compress]))(
        text.encode(encoding)
    ), encoding


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("parsers") / "file"
    return lambda data: (path.write_bytes(data), path)[1]


def added_up(rows):
    counts = Counter()
    for *words, count in rows:
        counts[tuple(words)] += count
    return sorted((*words, count) for words, count in counts.items())


COUNTED = rows_of(WORDS, WORDS, WORDS, st.integers(1, 10**12))


@settings(max_examples=50)
@given(COUNTED, st.sampled_from(SPELLINGS), st.sampled_from([200, 2**22]), st.data())
def test_triples(saved, rows, names, block_length, data):
    count = data.draw(st.sampled_from(["count", "n", "Freq."]))
    content, encoding = data.draw(files([*names, count], rows))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_streams, "_BLOCK_LENGTH", block_length)
        corpus = Corpus.from_tables(triples=saved(content), encoding=encoding)
    assert sorted(corpus.triples.rows()) == added_up(rows)


@pytest.mark.parametrize(
    ("load", "names", "value"),
    [
        (load_judgements, [*numbered(2), "score"], [RATINGS]),
        (load_rated_phrases, [*SVO, "rating"], [RATINGS]),
        (load_labelled_phrases, [*SVO, "label"], [st.integers(0, 1)]),
        (load_labelled_pairs, [*numbered(2), "label"], [st.booleans()]),
        (load_contrasts, numbered(4), []),
    ],
)
@settings(max_examples=10)
@given(data=st.data())
def test_judgements(saved, load, names, value, data):
    n_words = len(names) - len(value)
    rows = data.draw(rows_of(*[WORDS] * n_words, *value))
    content, encoding = data.draw(files(names, rows))
    found = load(saved(content), encoding=encoding)
    assert found.data.tolist() == [list(row[:n_words]) for row in rows]
    assert_array_equal(found.target, [row[-1] for row in rows] if value else None)


@pytest.mark.slow
@settings(max_examples=50)
@given(COUNTED, st.permutations(range(4)), st.booleans(), st.data())
def test_the_option_that_names_columns(saved, rows, order, is_mapping, data):
    names = ["who", "does", "to whom", "k"]
    header, *table = ([row[i] for i in order] for row in (names, *rows))
    content, encoding = data.draw(files(header, table, shuffle=False))
    # The subject goes by its name, which also shows where the header is.
    items = [
        names[0],
        *(data.draw(st.sampled_from([names[i], order.index(i)])) for i in (1, 2, 3)),
    ]
    if is_mapping:
        items = list(map("{}={}".format, [*SVO, "count"], items))
    path = saved(content)
    options = ["--columns", ",".join(map(str, items)), "--encoding", encoding]
    with pytest.raises(SystemExit, match="0"):
        main(["merge", str(path), "-o", f"{path}.corpus", *options])
    assert sorted(Corpus.load(f"{path}.corpus").triples.rows()) == added_up(rows)


@settings(max_examples=60)
@given(
    st.lists(st.text("abé#_", min_size=1), min_size=1, max_size=5, unique=True),
    st.integers(2, 5),
    st.sampled_from(" \t,;"),
    st.sampled_from(["none", "sizes", "names", "binary"]),
)
def test_vectors(saved, words, n_dims, mark, header):
    vectors = np.random.default_rng(0).normal(size=(len(words), n_dims)).astype("f4")
    rows = list(zip(words, vectors, strict=True))
    lines = [f"{len(words)} {n_dims}".encode()] if header in ("sizes", "binary") else []
    mark = " " if lines else mark
    if header == "names":
        lines.append(mark.join(["word", *map(str, range(n_dims))]).encode())
    if header == "binary":
        lines += [f"{word} ".encode() + row.tobytes() for word, row in rows]
    else:
        lines += [mark.join([word, *map(str, row)]).encode() for word, row in rows]
    table = WordTable.from_vectors(saved(b"\n".join(lines)))
    assert list(table.nouns) == words
    assert_array_equal(table.noun_rows, vectors)


CELLS = st.sampled_from(
    [
        *(*SVO, "count", "head", "relation", "tail", "freq", "rating", "label", "role"),
        *("word", "V1", "V2", "V3", "0", "1", "2", "3", "0.5", "1,234", "-1", "1e999"),
        *("cat", "eat", "<absent>", "", " ", '"', '""', '"a', 'b"', '"a,b"', '"a\nb"'),
        *("\ufeff", "\xa0", "\0", "\r", "#", "---", "²", "9" * 30, "{", "[", "nan"),
    ]
)
JSON = st.recursive(
    st.none() | st.integers(0, 2) | CELLS,
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(CELLS, inner, max_size=4)
    ),
    max_leaves=12,
)


@st.composite
def odd_tables(draw):
    width = draw(st.sampled_from([1, 2, 3, 3, 3, 4, 4, 5, 7, 12]))
    row = st.lists(CELLS, min_size=width, max_size=width) | st.lists(CELLS)
    separator = draw(st.sampled_from([",", ";", "\t", " ", "|", ", "]))
    return "\n".join(map(separator.join, draw(st.lists(row, max_size=6)))).encode()


def samples():
    rows = [("cat", "eat", "fish", 2), ("owl", "eat", "vole", 3)]
    frame = pl.DataFrame(rows, [*SVO, "count"], orient="row")
    text, parquet, sheet, packed = frame.write_csv(), *(io.BytesIO() for _ in range(3))
    frame.write_parquet(parquet)
    (book := openpyxl.Workbook()).active.append(rows[0])
    book.save(sheet)
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(zipfile.ZipInfo("t.csv"), text)
    return [
        *(text.encode(), frame.write_ndjson().encode()),
        gzip.compress(text.encode(), mtime=0),
        *(file.getvalue() for file in (parquet, sheet, packed)),
        b'@prefix a: <http://example.org/> .\na:b a:c "d" .',
        b"2 2\ncat " + np.float32([1, 2]).tobytes() + b"\nowl " + bytes(8),
        *(b"2 2\ncat 1 2\nowl 3 4\n", b'word,0,1\n"cat",1,2\nowl,3,4'),
    ]


@st.composite
def damaged(draw, samples):
    data = draw(st.sampled_from(samples))
    start = draw(st.integers(0, len(data)))
    stop = start + draw(st.integers(0, 3))
    return data[:start] + draw(st.binary(max_size=3)) + data[stop:]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=150)
@given(
    odd_tables()
    | damaged(samples())
    | JSON.map(json.dumps).map(str.encode)
    | st.binary(),
    st.sampled_from([None, True, False]),
)
def test_a_refusal_is_a_value_error_that_names_the_file(saved, data, header):
    path, refusals = saved(data), []
    for read in (
        lambda: Corpus.from_tables(triples=path, header=header),
        lambda: load_rated_phrases(path, header=header),
        lambda: WordTable.from_vectors(path),
    ):
        try:
            read()
        except ValueError as error:
            refusals.append(str(error))
    # The others are about the words and vectors of a sound file.
    others = "Row ", "No phrase has", "The vector of"
    assert all(message.startswith((str(path), *others)) for message in refusals)
