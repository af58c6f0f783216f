"""The kernels of reading and counting, each against a plain version."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sktensorcomp.text._conllu import FORM, parse_conllu
from sktensorcomp.text._count import count_windows

WORDS = st.lists(st.text("aAbé한 #", max_size=4) | st.just(30 * "a"))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(words=WORDS)
def test_fields_are_numbered_as_by_a_dict(words):
    lines = (f"# a\tcomment\n1\t{word}\t_\tX\t_\t_\t0\troot\t_\t_\n" for word in words)
    values, ids = parse_conllu("".join(lines).encode(), 1).column(FORM)
    assert values == list(dict.fromkeys(words))
    assert [values[each] for each in ids] == words


@pytest.mark.parametrize("window", [1, 3, 1000])
def test_windows_are_counted_as_by_loops(window):
    rng = np.random.default_rng(0)
    lengths = rng.integers(0, 12, 30)
    rows, columns = (rng.integers(-1, n, lengths.sum(), np.int32) for n in (4, 6))
    expected = np.zeros((5, 7), int)  # -1 picks the spare last
    for sentence in np.split(np.arange(lengths.sum()), lengths.cumsum()):
        for token in sentence:
            near = sentence[(abs(sentence - token) <= window) & (sentence != token)]
            np.add.at(expected[rows[token]], columns[near], 1)
    found = count_windows(rows, columns, lengths, window, (4, 6))
    assert (found.toarray() == expected[:-1, :-1]).all()
