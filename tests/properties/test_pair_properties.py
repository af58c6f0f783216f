"""What holds of the pair classifier and the deduplicator for any phrases."""

from functools import cache
from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from sktensorcomp import ABSENT, PhraseDeduplicator, PhrasePairClassifier
from sktensorcomp.pairs import Neighbors, cliques
from sktensorcomp.pairs._groups import quantize_int8

ODD = st.text("aB1 -_/.'é?", min_size=1, max_size=8).filter(str.strip)
NOUNS = "Obama|Barack Obama|Michelle Obama|a car|red cars|no car|1901|1910|before 1901"
VERBS = "bought|acquired|was bought by|sold|didn't buy|might buy|met|was paid|P31"
ARGUMENTS = st.sampled_from([*NOUNS.split("|"), ABSENT])
PREDICATES = st.sampled_from(VERBS.split("|"))
PHRASES = st.tuples(ARGUMENTS, PREDICATES, ARGUMENTS)
ANY_PHRASES = st.tuples(ARGUMENTS | ODD, PREDICATES | ODD, ARGUMENTS | ODD)
RNGS = st.integers(0, 2**16).map(np.random.default_rng)


@cache
def shipped():
    return PhrasePairClassifier().fit()


@given(st.lists(ANY_PHRASES, min_size=1, max_size=12))
def test_probabilities_add_up_and_swap(phrases):
    n = len(phrases)
    found = shipped().predict_proba([a + b for a in phrases for b in phrases])
    assert found.min() >= 0
    assert_allclose(found.sum(axis=1), 1)
    found = found.reshape(n, n, 5)
    assert_allclose(found.swapaxes(0, 1)[..., [0, 2, 1, 3, 4]], found, atol=1e-5)
    assert_array_equal(found[range(n), range(n), 3], 1)


@given(ANY_PHRASES, ANY_PHRASES, st.lists(ANY_PHRASES, max_size=5))
def test_other_rows_do_not_change_a_pairs_features(first, second, others):
    pairs = [first + second, *(first + other for other in others)]
    alone, among = shipped().transform(pairs[:1]), shipped().transform(pairs)
    assert np.isfinite(among).all()
    assert_allclose(among[:1], alone, atol=1e-3)


@given(st.lists(PHRASES | ANY_PHRASES, min_size=1, max_size=30), RNGS)
def test_groups_ignore_the_order_and_hold_no_chain(phrases, rng):
    phrases += [(s, "acquired", o) for s, _, o in phrases[:8]]
    model, order = PhraseDeduplicator().fit(phrases), rng.permutation(len(phrases))
    shuffled = [phrases[i] for i in order]
    other, labels = PhraseDeduplicator().fit(shuffled), model.labels_
    assert_array_equal(other.labels_, labels[order])
    assert_array_equal(other.conflicts_, model.conflicts_)
    assert other.canonical_arguments_ == model.canonical_arguments_
    leaders = [phrases[i] for i in model.representatives_]
    assert [shuffled[i] for i in other.representatives_] == leaders
    assert labels[model.representatives_].tolist() == list(range(labels.max() + 1))
    assert_array_equal(model.predict(phrases), labels)

    rows = list(zip(phrases, labels, strict=True))
    merged = [a + b for a, i in rows for b, j in rows if i == j]
    assert shipped().predict_proba(merged)[:, 3].min() > model.threshold - 1e-4


@given(st.integers(1, 25), RNGS)
def test_every_two_rows_of_a_clique_match(n, rng):
    points = rng.random(n)
    scores = 1 - 3 * abs(points[:, None] - points)
    pairs = np.argwhere(np.triu(rng.random((n, n)) < 0.7, 1))
    labels = cliques(
        n,
        pairs,
        scores[*pairs.T],
        lambda p: (scores[*p.T], 1 - scores[*p.T] - 0.2),
        0.7,
    )
    for a, b in combinations(range(n), 2):
        assert labels[a] != labels[b] or scores[a, b] >= 0.7
    # No row here can match two others that are surely different.
    assert labels.max() < n - 1 or not (scores[*pairs.T] >= 0.7).any()


@given(st.integers(1, 60), RNGS)
def test_the_index_agrees_with_all_the_cosines(n, rng):
    vectors = rng.normal(size=(8, 128))[rng.integers(8, size=n)]
    vectors += 0.2 * rng.normal(size=vectors.shape)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    sketches = quantize_int8(np.stack([vectors] * 3, axis=1))
    found = Neighbors(sketches).search(sketches, 64, False)
    assert sorted(found.tolist()) == np.argwhere(vectors @ vectors.T > 0.7).tolist()
