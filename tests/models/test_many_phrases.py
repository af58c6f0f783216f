"""A large call takes other paths than a small one, to the same features."""

import gc
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from sktensorcomp import ABSENT, SVOVectorizer
from sktensorcomp._utils import rescaled_rows
from sktensorcomp.compose._word_blocks import compiled_word_blocks, word_blocks
from sktensorcomp.core import as_phrases
from sktensorcomp.models import _parts

ARGUMENTS = ["the young chefs", "London", "no red onion", "a qzx-12", "race", ABSENT]
PREDICATES = [
    "run",
    "was not cut",
    "frobnicates",
    "was written in",
    "also took part in",
]
PHRASES = [
    (subject, verb, other)
    for subject in ARGUMENTS
    for verb in PREDICATES
    for other in [*ARGUMENTS, "by a teacher"]
]


@pytest.fixture(scope="module")
def model():
    return SVOVectorizer.pretrained().fit()


@pytest.fixture
def in_parts(monkeypatch):
    def split():
        monkeypatch.setattr(_parts, "_STRINGS_PER_PART", 2)
        monkeypatch.setattr(_parts, "_ROWS_PER_STRING", 1000)

    return split


@given(st.integers(0, 1000), st.integers(1, 40), st.sampled_from([1, 1e-12, 1e12]))
def test_compiled_word_blocks_equal_numpy(seed, K, scale):
    rng = np.random.default_rng(seed)
    vectors = (scale * rng.standard_normal((3, 6, K))).astype(np.float32)
    vectors[rng.random((3, 6)) < 0.3] = 0
    *units, lengths = compiled_word_blocks(*vectors)
    *expected, expected_lengths = word_blocks(*vectors)
    assert_allclose(np.hstack(units), np.hstack(expected), atol=1e-4)
    assert_allclose(lengths, expected_lengths, rtol=1e-5)


@given(st.integers(0, 1000), st.integers(1, 40), st.sampled_from([1, 1e-30, 1e30]))
def test_compiled_rescaling_equals_numpy(seed, K, scale):
    rng = np.random.default_rng(seed)
    X, lengths = (scale * rng.standard_normal((5, K))).astype(np.float32), rng.random(5)
    X[0] = 0
    assert_allclose(*(rescaled_rows(X, lengths, way) for way in (True, False)), 1e-5)


def test_kernels_give_the_pretrained_models_features(model):
    phrases = model.pipeline_[:-1].transform(PHRASES)
    compiled = model.pipeline_[-1].transform(replace(phrases, in_bulk=True))
    assert_allclose(compiled, model.transform(PHRASES), atol=1e-6)


def test_parts_give_the_same_frame(in_parts):
    model = SVOVectorizer.pretrained().set_output(transform="pandas").fit()
    frame = pd.DataFrame(PHRASES, index=range(len(PHRASES), 0, -1))
    expected = model.transform(frame)
    in_parts()
    pd.testing.assert_frame_equal(model.transform(frame), expected, atol=1e-6)


def test_parts_give_one_report_of_unknown_words(in_parts):
    model = SVOVectorizer.pretrained(handle_unknown="warn").fit()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model.transform(PHRASES)
        in_parts()
        model.transform(PHRASES)
    whole, parts = (str(each.message) for each in caught)
    assert parts == whole


def test_parts_name_the_users_row(model, in_parts):
    in_parts()
    with pytest.raises(ValueError, match=f"object in row {len(PHRASES)} has"):
        model.transform([*PHRASES, ("cat", "ate", "red " * 600)])


@pytest.mark.parametrize(
    ("form", "repeats", "n_parts"), [("the {}", 1, 4), ("the {}", 7, 1), ("{}", 1, 1)]
)
def test_only_many_strings_to_read_are_split(monkeypatch, form, repeats, n_parts):
    monkeypatch.setattr(_parts, "_STRINGS_PER_PART", 10)
    phrases = [
        (form.format("a" * n), "see", form.format("b" * n)) for n in range(1, 21)
    ]
    assert _parts.count_parts(as_phrases(phrases * repeats)) == n_parts


@pytest.mark.parametrize("enabled", [True, False])
def test_the_cycle_collector_is_left_as_it_was(model, enabled):
    (gc.enable if enabled else gc.disable)()
    try:
        with pytest.raises(ValueError, match="limit"):
            model.transform([("cat", "ate", "red " * 600)])
        assert gc.isenabled() == enabled
    finally:
        gc.enable()


def test_plausibility_leaves_nothing_on_the_users_phrases(model):
    phrases = model.pipeline_[:-1].transform(PHRASES)
    phrases.verb_model.plausibility(phrases)
    assert "derived" not in vars(phrases)


def test_an_encoder_gets_each_word_once_and_the_collector_stays_on(corpus, in_parts):
    class Encoder:
        def encode(self, words):
            calls.append((list(words), gc.isenabled()))
            return np.array([[len(word), 1.0] for word in words])

    calls = []
    model = SVOVectorizer(corpus, encoder=Encoder(), handle_unknown="ignore").fit()
    calls.clear()
    in_parts()
    model.transform([(f"the qzx of noun{i}", "verb0", "noun1") for i in range(9)])
    assert calls == [(["qzx"], True)]
