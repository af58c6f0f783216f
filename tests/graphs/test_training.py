"""The gradients, ranks and offsets against plain versions."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp

from sktensorcomp.graphs._ranks import index_of, tensor_ranks
from sktensorcomp.graphs._strings import Strings
from sktensorcomp.graphs._training import Factors, Trainer, no_embeddings

FACTS = np.array([[0, 0, 1], [0, 0, 2], [1, 1, 3], [3, 1, 0], [2, 0, 3], [3, 0, 3]])
WEIGHTS = np.array([1, 2, 0.5, 1, 1, 3], np.float32)
ALPHA = 0.05


def factors(n, rng):
    words = [[(f"w{i % 2}", 0.6), (f"v{i}", 0.8)] for i in range(n)]
    strings = Strings([*"abcd"[:n]], words, rng.standard_normal((n, 3), np.float32) / 2)
    made = Factors(no_embeddings(3, 4, rng), strings.forms, strings, rng)
    made.embeddings.rows[:] = rng.standard_normal(made.embeddings.rows.shape) / 2
    made.draw_own = lambda ids, rng: (ids != 1)[:, None]
    return made, strings


def plain_vectors(rows, embeddings, strings):
    n = len(strings.forms)
    vectors = strings.inputs @ rows[-3:] + rows[:n] * (np.arange(n) != 1)[:, None]
    for vector, words in zip(vectors, strings.words, strict=True):
        vector += sum(x * rows[n + embeddings.words.find(word)] for word, x in words)
    return vectors[:, ::2] + 1j * vectors[:, 1::2]


def plain_loss(E, R):
    """Return the three cross-entropies, and the penalty."""
    T = np.einsum("sk,vk,ok->svo", E, R, E.conj()).real
    uses = np.bincount(FACTS[:, 1], WEIGHTS)
    loss = penalty = 0
    for (s, v, o), weight in zip(FACTS, WEIGHTS, strict=True):
        verbs = T[s, :, o] + np.log(uses)
        loss += weight * (logsumexp(T[:, v, o]) + logsumexp(T[s, v]) - 2 * T[s, v, o])
        loss += 1.5 * weight * (logsumexp(verbs) - verbs[v])
        penalty += weight * ALPHA * (abs(np.array([E[s], R[v], E[o]])) ** 3).sum()
    return loss, penalty


def test_the_gradients_are_those_of_the_loss():
    rng = np.random.default_rng(0)
    sides = factors(4, rng), factors(2, rng)
    settings = SimpleNamespace(dropout=0, alpha=ALPHA, n_negatives=10)
    trainer = Trainer(sides[0][0], sides[1][0], settings, rng, map)
    trainer.start(FACTS)
    loss, *gradients = trainer.gradients(FACTS, WEIGHTS)
    arrays = [side.embeddings.rows.astype(float) for side, _ in sides]

    def total():
        pairs = zip(arrays, sides, strict=True)
        return plain_loss(*(plain_vectors(a, f.embeddings, s) for a, (f, s) in pairs))

    before = total()
    assert loss == pytest.approx(before[0], rel=1e-5)
    for array, (rows, values) in zip(arrays, gradients, strict=True):
        expected = np.zeros(array.shape)
        for cell in np.ndindex(array.shape):
            array[cell] += 1e-6
            expected[cell] = (sum(total()) - sum(before)) / 1e-6
            array[cell] -= 1e-6
        assert rows.tolist() == list(range(len(array)))
        assert_allclose(values, expected, atol=2e-3)


def test_ranks_leave_out_known_answers_and_share_ties():
    rng = np.random.default_rng(0)
    E, R = (rng.integers(-1, 2, (n, 4)).astype(np.float32) for n in (4, 2))
    T = np.einsum("sk,vk,ok->svo", E.view("c8"), R.view("c8"), E.view("c8").conj()).real
    known, expected = set(map(tuple, FACTS.tolist())), []
    for slot in (2, 0):
        for fact in FACTS.tolist():
            rivals = {(*fact[:slot], i, *fact[slot + 1 :]) for i in range(4)} - known
            expected.append(1 + sum((1 + np.sign(T[r] - T[*fact])) / 2 for r in rivals))
    ranks = tensor_ranks(FACTS, R[FACTS[:, 1]], np.arange(4), E, index_of(FACTS, 4))
    assert ranks.tolist() == expected
    assert any(rank % 1 for rank in expected)


def test_an_offset_is_the_mean_score_of_corrupted_facts(adapted):
    graph = adapted.pipeline_["adapt"].graph_
    E, R = (side.vectors.view("c8") for side in (graph.entities, graph.predicates))
    bonuses = 0.5 * np.log1p(10 / (graph.entities.counts + 1))
    for verb, offset in enumerate(graph.offsets):
        scores = ((E * R[verb]) @ E.conj().T).real + bonuses + bonuses[:, None]
        (s, _, o), (any_s, _, any_o) = (
            graph.facts[graph.facts[:, 1] == verb].T,
            graph.facts.T,
        )
        means = scores[np.ix_(s, any_o)].mean(), scores[np.ix_(any_s, o)].mean()
        assert offset == pytest.approx(np.mean(means), abs=1e-3)
