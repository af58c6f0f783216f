import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from sktensorcomp import WordTable
from sktensorcomp._utils import packed, quantized, unpacked


def rows(shape=(100, 64)):
    rng = np.random.default_rng(0)
    scales = 10 ** rng.uniform(-6, 6, (*shape[:-1], 1))
    return (rng.normal(size=shape) * scales).astype(np.float32)


@pytest.mark.parametrize("shape", [(5000,), (100, 64), (2, 50, 64)])
def test_rounded_rows_are_near_and_come_back_exactly(shape):
    original = rows(shape)
    if len(shape) > 1:
        original[..., 1, :] = 0
    rounded = quantized(original)
    largest = abs(original).max(axis=-1, keepdims=True)
    assert (abs(rounded - original) <= largest / 250).all()
    stored = packed({"rows": rounded, "name": "x"})
    assert stored["rows.codes"].dtype == np.int8
    restored = unpacked(stored)
    assert restored.keys() == {"rows", "name"}
    assert_array_equal(restored["rows"], rounded, strict=True)


@pytest.mark.parametrize("value", [np.nan, np.inf, np.pi])
def test_an_array_that_bytes_would_change_is_left_alone(value):
    array = quantized(rows() / abs(rows()).max(axis=1, keepdims=True))
    array[-1, -1] = value
    assert packed({"rows": array})["rows"] is array


def test_a_table_of_rounded_rows_pickles_in_a_quarter_of_the_room():
    words = [f"w{i}" for i in range(100)]
    plain = WordTable(words, rows((100, 256)), ["v"], rows((1, 256)))
    table = WordTable(words, quantized(plain.noun_rows), ["v"], plain.verb_rows)
    assert len(pickle.dumps(table)) < 0.3 * len(pickle.dumps(plain))
    assert_array_equal(pickle.loads(pickle.dumps(table)).noun_rows, table.noun_rows)
