import csv

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from sktensorcomp import Corpus, WordTable
from sktensorcomp.io import _streams

GLOVE = "Cat 1 0.5\nice cream 0 1\n007 -2 1e-1\n"
WORDS = ["cat", "ice cream", "007"]
VECTORS = np.array([[1, 0.5], [0, 1], [-2, 0.1]], dtype=np.float32)


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        path = tmp_path / "vectors.txt"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        table = WordTable.from_vectors(path, **options)
        return list(table.nouns), table.noun_rows, table.noun_frequencies

    return read


@pytest.mark.parametrize("block_length", [3, 1000])
@pytest.mark.parametrize("header", ["", "3 2\n", "\ufeff\n\n\n\n\n3 2 \n"])
@pytest.mark.parametrize(
    ("old", "new"),
    [("", ""), ("\n", " \r\n"), ("\n", "\n\n"), (" ", "\t"), (" ", "  ")],
)
def test_text_files(read, monkeypatch, block_length, header, old, new):
    monkeypatch.setattr(_streams, "_BLOCK_LENGTH", block_length)
    words, vectors, frequencies = read(header + GLOVE.replace(old, new))
    assert (words, frequencies) == (WORDS, None)
    assert_array_equal(vectors, VECTORS, strict=True)


@pytest.mark.parametrize("word", ["nan", "null", '"', "#", "1.5", ". . .", "a\xa0b"])
def test_any_word_may_come_first(read, word):
    assert read(f"{word} 3 4\n" + GLOVE)[0] == [word, *WORDS]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GLOVE + "dog 7\n", "line 4: expected a word and 2 numbers, found 1"),
        ("dog 7\n" + GLOVE, "line 1: expected a word and 2 numbers"),
        (GLOVE + "hot dog 7\n", "line 4: expected a word and 2 numbers"),
        (GLOVE + "dog 1 2 3\n", "line 4: .* found 3"),
        ('cat,1,2\nowl,"1,234.5",2\ndog,3,4', "line 2: .* found 3"),
        (GLOVE + "dog 1 nan\n", "line 4: the vector is not finite"),
        (GLOVE + "dog 1 1e60\n", "line 4: the vector is not finite"),
        ("4 2\n" + GLOVE, "announces 4 vectors but holds 3"),
        ("3 5\n" + GLOVE, "line 2: expected a word and 5 numbers"),
        ("a 0 .1 .2\nb 1 .3 .4\nc 2 .5 .6", "numbers its rows after the word"),
        ("cat,1,2\n,3,4", "line 2: the word is missing"),
        ("dog nan nan\n" + GLOVE, "line 1: the vector is not finite"),
        ("word,count,d1,d2\ncat,9,.1,.2", "column 'count', which is neither"),
        ("word pos d1 d2\ncat NOUN .1 .2", "column 'pos', which is neither"),
        ("cat,NOUN,.1,.2", "the like of 'cat,NOUN'"),
        ("cat [1 2]\n", "separated by spaces, tabs or commas"),
        ("cat 0.1, -0.2, 0.7\n", "the like of 'cat 0.1'"),
        ("cat\t1,2\ndog\t3,4\n", "expected a word before each"),
        ("cat 0.1,0.2 0.3\n", "expected a word before each"),
        ("0.5 1 2\n-1 2 3\n", "the like of '0.5'"),
        ("cat: 1 2\nowl: 3 4\n", "the like of 'cat:'"),
        ("'cat' 1 2\n", "expected a word before each"),
        ("\n", "holds no vectors"),
        (
            ("4 2\n" + GLOVE + "café 1 2").encode("cp1252"),
            "line 5: not utf-8 .* encoding=",
        ),
        ("2 9\na 1 2\ncafé 1 2".encode(), "line 2: expected a word and 9"),
    ],
)
def test_faults_in_files(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@pytest.mark.parametrize(
    "write",
    [
        lambda frame: frame.to_csv(),
        lambda frame: "My vectors\n\n" + frame.to_csv().replace("-", "\u2212"),
        lambda frame: frame.to_csv(header=False),
        lambda frame: frame.to_csv(header=False).replace(",", ", "),
        lambda frame: frame.to_csv(header=False, sep="|"),
        lambda frame: frame.to_csv(header=False, sep=" "),
        lambda frame: frame.to_csv(sep=";", decimal=","),
        lambda frame: frame.to_csv(sep="\t", index_label="word"),
        lambda frame: frame.to_csv(sep=" ", index_label="Token"),
        lambda frame: frame.to_csv(sep="\t"),
        lambda frame: frame.to_csv(sep=";", decimal=",", header=False),
        lambda frame: frame[:1].to_csv() + frame[1:].to_csv(),
        lambda frame: frame.to_csv(quoting=csv.QUOTE_ALL),
        lambda frame: frame.add_prefix("V").to_csv(
            sep=" ", quoting=csv.QUOTE_NONNUMERIC
        ),
        lambda frame: frame.add_prefix("dim").to_csv(index_label="term"),
        lambda frame: frame.reset_index(names="word").to_csv(),
        lambda frame: frame.reset_index().to_csv(sep="\t", header=False),
    ],
)
def test_tables_of_vectors(read, write):
    words = ["cat", "ice cream", "owl"]
    found, vectors, _ = read(write(pd.DataFrame(VECTORS, words)))
    assert found == words
    assert_array_equal(vectors, VECTORS, strict=True)


@pytest.mark.parametrize(
    "text",
    ["wort 0 1 2\ncat .5 .5 .5", "id word 1 2 3\n7 cat .5 .5 .5", "cat,.5,.5,.5,"],
)
def test_one_row(read, text):
    words, vectors, _ = read(text)
    assert (words, vectors.tolist()) == (["cat"], [[0.5] * 3])


def test_quotes_and_commas_in_published_words(read):
    words = [",", '"cat"', "1,000", "cat,", "word"]
    assert read("".join(f"{word} 0 1\n" for word in words))[0] == words


@pytest.mark.parametrize("separator", " ,")
def test_a_word_may_end_in_a_number_if_quoted_or_not_finite(read, separator):
    words = ["cat", f"route{separator}66", "to infinity", "owl"]
    text = pd.DataFrame(np.eye(4, 2) / 2, words).to_csv(sep=separator, header=False)
    assert read(text.replace('"to infinity"', "to infinity"))[0] == words


def binary(words, end=b"\n"):
    entries = (
        w.encode() + b" " + v.tobytes() + end
        for w, v in zip(words, VECTORS, strict=True)
    )
    return b"3 2\n" + b"".join(entries)


NO_SPACES = ["Café", "ice_cream", "007"]


@pytest.mark.parametrize("end", [b"", b"\n"])
def test_binary_files(read, end):
    words, vectors, _ = read(binary(NO_SPACES, end))
    assert words == [word.lower() for word in NO_SPACES]
    assert_array_equal(vectors, VECTORS, strict=True)


@pytest.mark.parametrize(
    "data", [GLOVE.encode(), binary(NO_SPACES)], ids=["txt", "bin"]
)
def test_compressed_files_and_pipes(read, compress, piped, data):
    assert_array_equal(read(compress(data))[1], VECTORS)
    assert_array_equal(WordTable.from_vectors(piped(data)).noun_rows, VECTORS)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding(read, encoding):
    words, vectors, _ = read("1 2\ncafé 1 2".encode(encoding), encoding=encoding)
    assert (words, vectors.tolist()) == (["café"], [[1, 2]])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (binary(NO_SPACES)[:-3], "entry 3 is cut short"),
        (binary(NO_SPACES).replace(b"3 2", b"4 2"), "announces 4 vectors but holds 3"),
        (
            binary(NO_SPACES).replace(b"007", b"\xe907"),
            "entry 3 has a word that is not",
        ),
        (b"1 2\ncat " + np.float32([1, np.inf]).tobytes(), "'cat' is not finite"),
        (b"\xba\x16O/\x0c\0\0\0", "fastText's or gensim's own file"),
    ],
)
def test_faults_in_binary_files(read, data, message):
    with pytest.raises(ValueError, match=message):
        read(data)


def test_keys_that_look_blank_are_kept(tmp_path):
    words = ["cat", "\xa0", "\x85", "\u2028", "\u200b"]
    text = "".join(f"{word} {i} 0.5\n" for i, word in enumerate(words))
    (tmp_path / "vectors").write_text(text, "utf-8")
    table = WordTable.from_vectors(tmp_path / "vectors")
    assert list(table.nouns) == words
    assert table.noun_rows[:, 0].tolist() == [0, 1, 2, 3, 4]
    Corpus.from_tables(table, [("cat",) * 3]).save(tmp_path / "saved")
    assert Corpus.load(tmp_path / "saved").contexts.nouns == table.nouns
