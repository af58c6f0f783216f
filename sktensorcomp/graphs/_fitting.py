"""One call of ``fit`` or ``partial_fit``: its facts, its epochs and its calibration."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._utils import Run
from ..core import ARGUMENTS, Phrases
from ._calibration import DEFAULT_CALIBRATION, calibrate, offsets_of, with_metrics
from ._embeddings import number_names, read_strings
from ._graph import Graph
from ._ranks import index_of, tensor_ranks
from ._training import Factors, Trainer, no_embeddings

_FEWEST_HELD_OUT, _MOST_HELD_OUT = 20, 1000
_MOST_RIVALS = 4000  # among which a held-out argument is ranked
_LEAST_GAIN = 1.005  # in the held-out score, for an epoch to count as better
_BLIND_EPOCHS = 20  # with no held-out facts to say when to stop
_LAST_SHARE, _FEWEST_LAST = 1 / 3, 2  # of the epochs so far
_REPLAYED, _FEWEST_REPLAYED = (
    3,
    256,
)  # old facts in an epoch, for each new one and in all
_LEAST_BATCHES = 8  # in an epoch


def empty_graph(n_columns: int, n_components: int, rng: Any) -> Graph:
    """Make the graph that a first fit adds to."""
    sides = (no_embeddings(n_columns, 2 * n_components, rng) for _ in range(2))
    facts, none = np.zeros((0, 3), np.int32), np.zeros(0)
    return Graph(next(sides), next(sides), facts, none, none, DEFAULT_CALIBRATION)


class Fit:
    """Adds the facts of some phrases to a graph, with a ``GraphAdapter``'s settings."""

    def __init__(
        self, old: Graph, P: Phrases, settings: Any, rng: Any, run: Run
    ) -> None:
        self._settings, self._rng, self._calibration = settings, rng, old.calibration
        (s, o), names, nouns = number_names(P, ARGUMENTS, old.entities)
        entities = Factors(old.entities, names, read_strings(nouns, "subject"), rng)
        (v,), names, verbs = number_names(P, ("verb",), old.predicates)
        predicates = Factors(old.predicates, names, read_strings(verbs, "verb"), rng)
        self._trainer = Trainer(entities, predicates, settings, rng, run)

        every = np.vstack([old.facts, np.c_[s, v, o]])
        self._facts, first, rows = np.unique(every, True, True, axis=0)
        self._weights = np.bincount(rows.ravel(), np.append(old.weights, P.counts))
        self._given = np.unique(rows[len(old.facts) :])
        self._others = np.setdiff1d(np.arange(len(first)), self._given)
        self._new = np.flatnonzero(first >= len(old.facts))
        self._phrases = P[first[self._new] - len(old.facts)]  # of the new facts
        self.losses, self.scores = list[float](), list[float]()

    def run(self, advance: Callable[[float], None]) -> Graph:
        """Train until held-out facts stop gaining; then on all, ever more gently."""
        settings, calibration = self._settings, self._calibration
        n_held_out = min(
            int(settings.validation_fraction * len(self._new)), _MOST_HELD_OUT
        )
        most = settings.max_iter
        if n_held_out >= _FEWEST_HELD_OUT and most > _FEWEST_LAST:
            places = self._rng.choice(len(self._new), n_held_out, replace=False)
            rest = self._until_no_gain(self._new[places], advance)
            graph = self._graph(calibration, np.append(rest, self._others))
            calibration = calibrate(
                graph, self._phrases[places], self._phrases, self._rng
            )
            n_last = max(round(_LAST_SHARE * len(self.losses)), _FEWEST_LAST)
        else:
            n_last = _BLIND_EPOCHS
        n_last = min(n_last, most - len(self.losses))
        self._trainer.start(self._facts)
        for remaining in range(n_last, 0, -1):
            self._epoch(self._given, min(1.5 * remaining / (n_last + 1), 1))
            advance(1)
        return self._graph(calibration, slice(None))

    def _until_no_gain(self, held_out: np.ndarray, advance: Any) -> np.ndarray:
        """Train on the other given facts, and return those."""
        settings, trainer = self._settings, self._trainer
        rest, triples = np.setdiff1d(self._given, held_out), self._facts[held_out]
        trainer.start(np.delete(self._facts, held_out, axis=0))
        n_entities = len(trainer.entities.embeddings.names)
        rivals = self._rng.permutation(n_entities)[:_MOST_RIVALS]
        ids, known = (
            np.union1d(rivals, triples[:, ::2]),
            index_of(self._facts, n_entities),
        )
        best, n_batches = 0.0, 0
        most = min(
            settings.max_iter / (1 + _LAST_SHARE), settings.max_iter - _FEWEST_LAST
        )
        while n_batches < settings.max_no_improvement and len(self.losses) < most:
            n_batches += self._epoch(rest, 1)
            predicates = trainer.predicates.vectors(triples[:, 1])
            entities = trainer.entities.vectors(ids)
            ranks = tensor_ranks(triples, predicates, ids, entities, known)
            self.scores.append(float(np.exp(-np.log(ranks).mean())))
            if self.scores[-1] > _LEAST_GAIN * best:
                best, n_batches = self.scores[-1], 0
            advance(1)
        return rest

    def _epoch(self, rows: np.ndarray, share: float) -> int:
        """Learn these facts and some older ones; return the number of batches."""
        n_replayed = min(
            max(_REPLAYED * len(rows), _FEWEST_REPLAYED), len(self._others)
        )
        rows = np.append(
            rows, self._rng.choice(self._others, n_replayed, replace=False)
        )
        weights = (self._weights[rows] / self._weights[rows].mean()).astype(np.float32)
        n_batches = max(-(-len(rows) // self._settings.batch_size), _LEAST_BATCHES)
        parts = np.array_split(
            self._rng.permutation(len(rows)), min(n_batches, len(rows))
        )
        rate = share * self._settings.learning_rate
        total = sum(
            self._trainer.step(self._facts[rows[i]], weights[i], rate) for i in parts
        )
        if not np.isfinite(total):
            raise ValueError("The training diverged. Lower learning_rate or alpha.")
        self.losses.append(total / len(rows))
        return len(parts)

    def _graph(self, calibration: np.ndarray, rows: Any) -> Graph:
        sides = self._trainer.entities.finish(), self._trainer.predicates.finish()
        entities, predicates = with_metrics(*sides, self._facts[rows])
        offsets = offsets_of(entities, predicates, self._facts[rows])
        facts = self._facts.astype(np.int32)
        return Graph(entities, predicates, facts, self._weights, offsets, calibration)
