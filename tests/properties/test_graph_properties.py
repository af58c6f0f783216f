"""What holds of an adapted model for any triples."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from sktensorcomp import ABSENT, GraphAdapter, SVOVectorizer, complete_phrase

ODD = st.text("aB1 -_/.'é<", min_size=1, max_size=6).filter(str.strip)
NOUNS = "a car|Cars|no car|Q1|q1|by a teacher|$5m|before 1901|WHO"
VERBS = "bought|was bought by|was written|didn't buy|might buy|P31|born in|found"
ARGUMENTS = st.sampled_from([*NOUNS.split("|"), ABSENT]) | ODD
PHRASES = st.lists(
    st.tuples(ARGUMENTS, st.sampled_from(VERBS.split("|")) | ODD, ARGUMENTS), max_size=8
)
FACT = ("Q1", "P31", "Q2")


@given(PHRASES, PHRASES, PHRASES)
def test_a_row_depends_on_no_other_and_known_facts_are_left_out(first, more, others):
    model = SVOVectorizer(adapt=GraphAdapter(4, max_iter=2))
    model.fit([*first, FACT]).partial_fit([*more, FACT])
    rows = [*first, *more, *others, FACT]
    features, scores = model.transform(rows), model.score_samples(rows)
    assert np.isfinite(scores).all()
    assert_allclose(np.vecdot(features, features), 1, atol=1e-4)
    for i in (0, len(rows) // 2):
        assert_allclose(model.transform(rows[i : i + 1])[0], features[i], atol=1e-3)
        assert_allclose(model.score_samples(rows[i : i + 1]), scores[i], atol=1e-3)
    offered = dict(complete_phrase(model, ("Q1", "P31", "?"), 99, exclude_known=True))
    assert "Q1" in offered or ("Q1", "P31", "Q1") in first + more
    assert "Q2" not in offered
