"""Training ComplEx by Adagrad. docs/model.md has the loss and its reasons."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from .._utils import Run, batches
from ..core import Vocabulary
from ._embeddings import Embeddings
from ._ranks import multiply
from ._strings import EVERY_PREDICATE, Strings

_WORDS_LENGTH, _OWN_LENGTH = 3.0, 0.3  # of a vector's parts at the start
# A step of a shared row moves every string that has it, so those are shorter.
_MAP_RATE, _SHARING_POWER = 0.05, -0.25
_OWN_DROPOUT = 3.0  # a string with this many facts lacks its own part half the time
_PREDICATE_WEIGHT = 1.5  # of its loss, beside each argument's
_DAMPING = 1.0  # so that a row with only faint gradients moves little

Gradient = tuple[np.ndarray, np.ndarray]  # the rows that change, and by how much


def no_embeddings(n_columns: int, width: int, rng: Any) -> Embeddings:
    """Start with no strings, and a map that keeps the word vectors' cosines."""
    size = max(n_columns, width), min(n_columns, width)
    basis = np.linalg.qr(rng.standard_normal(size))[0] * (size[0] / width) ** 0.5
    rows = _WORDS_LENGTH * (basis if n_columns >= width else basis.T).astype("f4")
    none = Vocabulary()
    return Embeddings(none, none, none, np.zeros(0), rows, np.zeros(n_columns, "f4"))


class Factors:
    """Embeddings in training. A new string is its own row plus those of its words."""

    def __init__(
        self, old: Embeddings, names: list[str], strings: Strings, rng: Any
    ) -> None:
        n_old, width = len(old.names), old.rows.shape[1]
        seen = {word for each in strings.words for word, _ in each}
        words = sorted(seen.difference(old.words))
        rows = np.zeros((len(names) + len(words), width), np.float32)
        rows[: len(names)] = rng.standard_normal((len(names), width), np.float32)
        rows *= _OWN_LENGTH / width**0.5
        if EVERY_PREDICATE in words:  # so that like arguments score high from the start
            rows[len(names) + words.index(EVERY_PREDICATE), ::2] = 1
        places = np.repeat([n_old, n_old + len(old.words)], [len(names), len(words)])
        self.embeddings = Embeddings(
            Vocabulary([*old.names, *names]),
            Vocabulary([*old.forms, *strings.forms]),
            Vocabulary([*old.words, *words]),
            np.zeros(n_old + len(names)),
            np.insert(old.rows, places, rows, axis=0),
            np.insert(old.squares, places, 0),
        )
        # An old string's row holds its whole vector.
        weights = self.embeddings.word_weights(strings)
        empty = sparse.csr_array((n_old, weights.shape[1]), dtype=np.float32)
        self._weights = sparse.vstack([empty, weights], "csr")
        self._inputs = np.pad(strings.inputs, ((n_old, 0), (0, 0)))
        self._n_old = n_old
        n_sharing = np.bincount(weights.indices, minlength=weights.shape[1])
        self._rates = n_sharing.clip(1) ** _SHARING_POWER
        self._rates[-len(old.word_map) :] = _MAP_RATE

    def count(self, ids: np.ndarray) -> None:
        """Note the strings of the facts that are learned."""
        counts = self.embeddings.counts
        counts[:] = np.bincount(ids.ravel(), minlength=len(counts))

    def vectors(self, ids: np.ndarray, has_own: Any = 1) -> np.ndarray:
        """Add up the parts of these strings."""
        rows = self.embeddings.rows
        shared = (
            self._weights[ids] @ rows + self._inputs[ids] @ self.embeddings.word_map
        )
        return shared + rows[ids] * has_own

    def draw_own(self, ids: np.ndarray, rng: Any) -> np.ndarray:
        """Draw a dropout mask for own rows, so that words learn to stand for them."""
        counts = self.embeddings.counts[ids]
        has_own = rng.random(len(ids)) * (counts + _OWN_DROPOUT) <= counts
        return (has_own | (ids < self._n_old))[:, None]

    def gradient(self, ids: np.ndarray, has_own: Any, d_vectors: Any) -> Gradient:
        """Pass the gradient of ``vectors`` on to their parts."""
        weights, n_rows = self._weights[ids], len(self.embeddings.rows)
        words, columns = np.unique(weights.indices, return_inverse=True)
        cells = weights.data, columns, weights.indptr
        by_word = sparse.csc_array(cells, (len(words), len(ids)))
        d_map = self._inputs[ids].T @ d_vectors
        rows = np.concatenate([ids, words, np.arange(n_rows - len(d_map), n_rows)])
        return rows, np.vstack([d_vectors * has_own, by_word @ d_vectors, d_map])

    def descend(self, gradient: Gradient, rate: float) -> None:
        """Take Adagrad's step, with one sum of squares for each row."""
        (rows, values), fitted = gradient, self.embeddings
        fitted.squares[rows] += np.vecdot(values, values) / values.shape[1]
        rates = rate * self._rates[rows] / np.sqrt(fitted.squares[rows] + _DAMPING)
        values *= rates.astype(np.float32)[:, None]
        fitted.rows[rows] -= values

    def finish(self) -> Embeddings:
        """Copy the embeddings, with each string's whole vector in its row."""
        own = self.embeddings
        ids, rows = np.arange(len(own.names)), own.rows.copy()
        for some in batches(len(ids), rows.shape[1]):
            rows[ids[some]] = self.vectors(ids[some])
        return replace(own, rows=rows, counts=own.counts.copy())


class Trainer:
    """Both sets of factors, with a ``GraphAdapter``'s settings."""

    def __init__(
        self, entities: Factors, predicates: Factors, settings: Any, rng: Any, run: Run
    ) -> None:
        self.entities, self.predicates = entities, predicates
        self._settings, self._rng, self._run = settings, rng, run

    def start(self, facts: np.ndarray) -> None:
        """Note the facts from which the next batches come."""
        self.entities.count(facts[:, ::2])
        self.predicates.count(facts[:, 1])
        counts = self.entities.embeddings.counts
        self._counted, self._shares = counts.nonzero()[0], counts / len(facts)

    def step(self, triples: np.ndarray, weights: np.ndarray, rate: float) -> float:
        """Learn from one batch, and return its loss."""
        loss, d_entities, d_predicates = self.gradients(triples, weights)
        self.entities.descend(d_entities, rate)
        self.predicates.descend(d_predicates, rate)
        return loss

    def gradients(
        self, triples: np.ndarray, weights: np.ndarray
    ) -> tuple[float, Gradient, Gradient]:
        """Return a batch's loss, and its gradients for entities and for predicates."""
        ids, log_probabilities = self._candidates(triples[:, ::2])
        verbs, v = np.unique(triples[:, 1], return_inverse=True)
        s, o = ids.searchsorted(triples[:, ::2].T)
        has_own = (
            self.entities.draw_own(ids, self._rng),
            self.predicates.draw_own(verbs, self._rng),
        )
        kept = self._kept(len(ids))
        E = self.entities.vectors(ids, has_own[0]) * kept
        R = self.predicates.vectors(verbs, has_own[1])
        S, V, O, uses = E[s], R[v], E[o], np.bincount(v, weights).astype(np.float32)

        # Any two slots pick the third.
        (a, dSV, dE), (b, dOV, more) = self._run(
            lambda side: _softmax(
                multiply(*side[:3]), E, -log_probabilities, side[3], weights
            ),
            [(S, V, False, o), (O, V, True, s)],
        )
        pairs, priors = multiply(O, S, True), np.log(uses + 1e-9)
        c, dOS, dR = _softmax(pairs, R, priors, v, _PREDICATE_WEIGHT * weights)
        dE += more
        dE += _sum_by(s, len(E), multiply(dSV, V, True) + multiply(O, dOS, True))
        dE += _sum_by(o, len(E), multiply(dOV, V) + multiply(dOS, S))
        dR += _sum_by(v, len(R), multiply(dSV, S, True) + multiply(O, dOV, True))

        totals = np.bincount(np.append(s, o), np.tile(weights, 2), len(E)), uses
        for X, dX, total in zip((E, R), (dE, dR), totals, strict=True):  # N3
            slopes = (3 * self._settings.alpha * total).astype(np.float32)
            Z = X.view(np.complex64)
            dX += (Z * (np.abs(Z) * slopes[:, None])).view(np.float32)
        return (
            a + b + c,
            self.entities.gradient(ids, has_own[0], dE * kept),
            self.predicates.gradient(verbs, has_own[1], dR),
        )

    def _candidates(self, own: np.ndarray) -> tuple[np.ndarray, Any]:
        """Add random entities to a batch's; give the log of each one's chance."""
        counted, n_negatives = self._counted, self._settings.n_negatives
        if len(counted) <= 2 * n_negatives:
            return counted, np.float32(0)
        ids = np.union1d(own, self._rng.choice(counted, n_negatives))
        expected = n_negatives / len(counted) + len(own) * self._shares[ids]
        return ids, np.log(-np.expm1(-expected)).astype(np.float32)

    def _kept(self, n_rows: int) -> np.ndarray:
        """Draw the factors of dropout."""
        shape = n_rows, self.entities.embeddings.rows.shape[1]
        lowest = min(round(256 * self._settings.dropout), 255)
        is_kept = self._rng.integers(256, size=shape, dtype=np.uint8) >= lowest
        return is_kept * np.float32(256 / (256 - lowest))


def _softmax(
    Q: np.ndarray, C: np.ndarray, offsets: Any, answers: Any, weights: Any
) -> tuple[float, np.ndarray, np.ndarray]:
    """Return the loss of each row's answers among C, and its gradients for Q and C."""
    scores, rows = Q @ C.T, np.arange(len(Q))
    scores += offsets
    scores -= scores.max(axis=1, keepdims=True)
    loss = -weights @ scores[rows, answers]
    sums = np.exp(scores, out=scores).sum(axis=1)
    scores *= (weights / sums)[:, None]
    scores[rows, answers] -= weights
    return float(loss + weights @ np.log(sums)), scores @ C, scores.T @ Q


def _sum_by(groups: np.ndarray, n_groups: int, rows: np.ndarray) -> np.ndarray:
    cells = np.ones(len(rows), np.float32), groups, np.arange(len(rows) + 1)
    return sparse.csc_array(cells, (n_groups, len(rows))) @ rows
