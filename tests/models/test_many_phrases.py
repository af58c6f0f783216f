"""A large call takes other paths than a small one, to the same features."""

import gc
import warnings
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from sktensorcomp import ABSENT, SVOVectorizer
from sktensorcomp._utils import rescaled_rows
from sktensorcomp.base import _steps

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
    return SVOVectorizer().fit()


@pytest.fixture
def in_chunks(monkeypatch):
    def split():
        monkeypatch.setattr(_steps, "_STRINGS_PER_CHUNK", 2)

    return split


@given(st.integers(0, 1000), st.integers(1, 40), st.sampled_from([1, 1e-30, 1e30]))
def test_rescaling_neither_underflows_nor_overflows(seed, K, scale):
    rng = np.random.default_rng(seed)
    X, lengths = (scale * rng.standard_normal((5, K))).astype(np.float32), rng.random(5)
    X[0] = 0
    norms = np.linalg.norm(X.astype(float), axis=1).clip(1e-300)
    assert_allclose(
        rescaled_rows(X, lengths), X / norms[:, None] * lengths[:, None], 1e-5
    )


@pytest.mark.parametrize("method", ["transform", "score_samples"])
def test_kernels_and_chunks_change_no_result(model, method, in_chunks, monkeypatch):
    expected = (call := getattr(model, method))(PHRASES)
    monkeypatch.setattr(_steps, "_MANY_PHRASES", 1)  # which get the compiled kernels
    assert_allclose(call(PHRASES * 20)[-len(PHRASES) :], expected, atol=1e-5)
    monkeypatch.setattr(_steps, "_VALUES_PER_BATCH", 3000)
    monkeypatch.setattr(_steps, "_STRINGS_PER_BATCH", 2)
    assert_allclose(call(PHRASES), expected, atol=1e-5)
    in_chunks()
    assert_allclose(call(PHRASES), expected, atol=1e-5)


def test_an_output_too_large_is_refused_with_the_ways_out(model, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=1))
    with pytest.raises(MemoryError, match=r"Dask DataFrame.* embed.* --scheduler"):
        model.transform(PHRASES * 20)


def test_chunks_give_the_same_frame(in_chunks):
    model = SVOVectorizer().set_output(transform="pandas").fit()
    frame = pd.DataFrame(PHRASES, index=range(len(PHRASES), 0, -1))
    expected = model.transform(frame)
    in_chunks()
    pd.testing.assert_frame_equal(model.transform(frame), expected, atol=1e-6)


def test_chunks_give_one_report_of_unknown_words(in_chunks):
    model = SVOVectorizer(handle_unknown="warn").fit()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model.transform(PHRASES)
        in_chunks()
        model.transform(PHRASES)
    whole, chunks = (str(each.message) for each in caught)
    assert chunks == whole


def test_chunks_name_the_users_row(model, in_chunks):
    in_chunks()
    with pytest.raises(ValueError, match=f"object in row {len(PHRASES)} has"):
        model.transform([*PHRASES, ("cat", "ate", "red " * 600)])


@pytest.mark.parametrize("enabled", [True, False])
def test_the_cycle_collector_is_left_as_it_was(model, enabled):
    (gc.enable if enabled else gc.disable)()
    try:
        with pytest.raises(ValueError, match="limit"):
            model.transform([("cat", "ate", "red " * 600)])
        assert gc.isenabled() == enabled
    finally:
        gc.enable()


def test_a_users_encoder_runs_with_the_cycle_collector_on(corpus):
    states = []

    class Encoder:
        def encode(self, texts):
            states.append(gc.isenabled())
            return np.array([[1.0, len(text)] for text in texts])

    model = SVOVectorizer(corpus, words="passthrough", encoder=Encoder()).fit()
    states.clear()
    model.transform([("zornlet", "verb1", "noun1")])
    assert set(states) == {True}
