from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from sktensorcomp.io import _delimited
from sktensorcomp.io._vector_files import read_vectors

GLOVE = "Cat 1 0.5\nice cream 0 1\n007 -2 1e-1\n"
WORDS = ["Cat", "ice cream", "007"]
VECTORS = np.array([[1, 0.5], [0, 1], [-2, 0.1]], dtype=np.float32)


@pytest.fixture
def read(tmp_path):
    def read(text):
        path = tmp_path / "vectors.txt"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_vectors(path)

    return read


@pytest.mark.parametrize("block_length", [3, 1000])
@pytest.mark.parametrize("header", ["", "3 2\n", "\ufeff\n\n\n\n\n3 2 \n"])
@pytest.mark.parametrize(
    ("old", "new"),
    [("", ""), ("\n", " \r\n"), ("\n", "\n\n"), (" ", "\t"), (" ", "  ")],
)
def test_text_files(read, monkeypatch, block_length, header, old, new):
    monkeypatch.setattr(_delimited, "_BLOCK_LENGTH", block_length)
    words, vectors, frequencies = read(header + GLOVE.replace(old, new))
    assert (words, frequencies) == (WORDS, None)
    assert_array_equal(vectors, VECTORS, strict=True)


@pytest.mark.parametrize("word", ["nan", "null", '"', "#", "1.5", ". . .", "a\xa0b"])
def test_any_word_may_come_first(read, word):
    assert read(f"{word} 3 4\n" + GLOVE)[0] == [word, *WORDS]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GLOVE + "dog 7\n", "line 4: expected a word and 2 numbers, but it ends in 1"),
        ("dog 7\n" + GLOVE, "line 1: expected a word and 2 numbers"),
        (GLOVE + "hot dog 7\n", "line 4: expected a word and 2 numbers"),
        (GLOVE + "dog 1 2 3\n", "line 4: .* ends in 3"),
        (GLOVE + "dog 1 nan\n", "line 4: the vector is not finite"),
        (GLOVE + "dog 1 1e60\n", "line 4: the vector is not finite"),
        ("4 2\n" + GLOVE, "announces 4 vectors but holds 3"),
        ("3 5\n" + GLOVE, "line 2: expected a word and 5 numbers"),
        ("cat,1,2\n", "separated by spaces or tabs"),
        ("0.5 1 2\n-1 2 3\n", "only numbers"),
        ("\n", "holds no vectors"),
        (b"1 2\ncat " + VECTORS[0].tobytes(), "not UTF-8"),
    ],
)
def test_faults_in_files(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_mappings_and_keyed_vectors_are_copied():
    keyed = SimpleNamespace(index_to_key=WORDS, vectors=VECTORS)
    for source in [dict(zip(WORDS, VECTORS.tolist(), strict=True)), keyed]:
        words, vectors, frequencies = read_vectors(source)
        assert (words, frequencies) == (WORDS, None)
        assert_array_equal(vectors, VECTORS, strict=True)
        assert not np.shares_memory(vectors, VECTORS)


def test_gensim(tmp_path):
    models = pytest.importorskip("gensim.models")
    trained = models.Word2Vec([list("aaaaabbc")], vector_size=4, min_count=1).wv
    path = str(tmp_path / "saved.txt")
    trained.save_word2vec_format(path)
    assert read_vectors(trained)[2].tolist() == [5, 2, 1]
    for source in [path, models.KeyedVectors.load_word2vec_format(path)]:
        words, vectors, frequencies = read_vectors(source)
        assert (words, frequencies) == (["a", "b", "c"], None)
        assert_array_equal(vectors, trained.vectors)


@pytest.mark.parametrize(
    ("source", "error", "message"),
    [
        ({}, ValueError, "at least one word"),
        ({"a": [1, 2], "b": [1]}, ValueError, r"'b' has shape \(1,\)"),
        ({"a": ["x", "y"]}, ValueError, "row of 2 numbers"),
        ({"a": 1}, ValueError, "flat row"),
        ({"a": [1], "b": [1e60]}, ValueError, "'b' is not finite"),
        ({7: [1]}, TypeError, "Words must be strings"),
        (VECTORS, TypeError, "must be a mapping"),
        ("no-such-file.txt", FileNotFoundError, "no-such-file.txt"),
    ],
)
def test_other_faults(source, error, message):
    with pytest.raises(error, match=message):
        read_vectors(source)
