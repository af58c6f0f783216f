"""One call of ``fit`` or ``partial_fit``: its facts, its epochs and its calibration."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._utils import Run
from ..core import ARGUMENTS, Phrases
from ._calibration import DEFAULT_CALIBRATION, calibrate, offsets_of, with_metrics
from ._graph import Graph
from ._ranks import index_of, tensor_ranks
from ._training import Factors, Trainer, no_embeddings

_MIN_HELD_OUT, _MAX_HELD_OUT = 20, 1000
_MAX_NEGATIVES = 4000  # among which a held-out argument is ranked
_MIN_GAIN = 1.005  # in the held-out score, for an epoch to count as better
_FIXED_EPOCHS, _FIXED_BATCHES = 20, 160  # at least, if no facts say when to stop
_LAST_SHARE, _MIN_LAST = 1 / 3, 2  # epochs, beside the earlier ones
_REPLAYED, _MIN_REPLAYED = 3, 256  # old facts in an epoch: per new one, and in all
_MIN_BATCHES, _MIN_BATCH_SIZE = 8, 32  # so that a small graph gets enough steps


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
        (s, o), names, nouns = old.entities.number(P, ARGUMENTS)
        entities = Factors(old.entities, names, nouns, rng)
        (v,), names, verbs = old.predicates.number(P, ["verb"])
        predicates = Factors(old.predicates, names, verbs, rng)
        self._trainer = Trainer(entities, predicates, settings, rng, run)

        every = np.vstack([old.facts, np.c_[s, v, o]])
        self._facts, first, rows = np.unique(every, True, True, axis=0)
        self._weights = np.bincount(rows.ravel(), np.append(old.weights, P.counts))
        # Counts have a long tail, whose few largest would leave the others no gradient.
        damped = np.log1p(self._weights / np.median(self._weights))
        self._damped = (damped / damped.mean()).astype(np.float32)
        self._given = np.unique(rows[len(old.facts) :])
        self._others = np.setdiff1d(np.arange(len(first)), self._given)
        # A fact that is given again is neither new nor among the others.
        self._new = np.flatnonzero(first >= len(old.facts))
        self._phrases = P[first[self._new] - len(old.facts)]  # of the new facts
        self.losses, self.scores = list[float](), list[float]()

    def run(self, advance: Callable[[float], None]) -> Graph:
        """Train until held-out facts stop gaining; then on all, at a falling rate."""
        settings, calibration = self._settings, self._calibration
        n = min(int(settings.validation_fraction * len(self._new)), _MAX_HELD_OUT)
        if n >= _MIN_HELD_OUT and settings.max_iter > _MIN_LAST:
            held_out = self._rng.choice(len(self._new), n, replace=False)
            graph = self._until_no_gain(self._new[held_out], advance)
            phrases = self._phrases
            calibration = calibrate(graph, phrases[held_out], phrases, self._rng)
            n_last = max(round(_LAST_SHARE * len(self.losses)), _MIN_LAST)
        else:
            n_batches = len(self._batches(self._given))
            n_last = max(_FIXED_EPOCHS, _FIXED_BATCHES // n_batches)
        n_last = min(n_last, settings.max_iter - len(self.losses))
        self._trainer.start(self._facts)
        for remaining in range(n_last, 0, -1):
            self._epoch(self._given, min(1.5 * remaining / (n_last + 1), 1))
            advance(1)
        return self._graph(calibration, self._facts)

    def _until_no_gain(self, held_out: np.ndarray, advance: Any) -> Graph:
        """Train on the other facts."""
        settings, trainer = self._settings, self._trainer
        rest, triples = np.setdiff1d(self._given, held_out), self._facts[held_out]
        trainer.start(learned := np.delete(self._facts, held_out, axis=0))
        n_entities = len(trainer.entities.embeddings.names)
        negatives = self._rng.permutation(n_entities)[:_MAX_NEGATIVES]
        ids = np.union1d(negatives, triples[:, ::2])
        known, best, n_batches = index_of(self._facts, n_entities), 0.0, 0
        most = settings.max_iter
        most = min(most / (1 + _LAST_SHARE), most - _MIN_LAST)
        while n_batches < settings.max_no_improvement and len(self.losses) < most:
            n_batches += self._epoch(rest, 1)
            predicates = trainer.predicates.vectors(triples[:, 1])
            entities = trainer.entities.vectors(ids)
            ranks = tensor_ranks(triples, predicates, ids, entities, known)
            self.scores.append(float(np.exp(-np.log(ranks).mean())))
            if self.scores[-1] > _MIN_GAIN * best:
                best, n_batches = self.scores[-1], 0
            advance(1)
        return self._graph(self._calibration, learned)

    def _epoch(self, rows: np.ndarray, share: float) -> int:
        """Learn these facts at a share of the rate; return the number of batches."""
        batches, rate = self._batches(rows), share * self._settings.learning_rate
        step, facts = self._trainer.step, self._facts
        loss = sum(step(facts[each], self._damped[each], rate) for each in batches)
        if not np.isfinite(loss):
            raise ValueError("The training diverged. Lower learning_rate or alpha.")
        self.losses.append(loss / sum(map(len, batches)))
        return len(batches)

    def _batches(self, rows: np.ndarray) -> list[np.ndarray]:
        """Shuffle these facts with some older ones."""
        n = min(max(_REPLAYED * len(rows), _MIN_REPLAYED), len(self._others))
        rows = np.append(rows, self._rng.choice(self._others, n, replace=False))
        fewest = min(_MIN_BATCHES, len(rows) // _MIN_BATCH_SIZE)
        n_batches = max(-(-len(rows) // self._settings.batch_size), fewest)
        return np.array_split(self._rng.permutation(rows), n_batches)

    def _graph(self, calibration: np.ndarray, learned: np.ndarray) -> Graph:
        sides = self._trainer.entities.finish(), self._trainer.predicates.finish()
        entities, predicates = with_metrics(*sides, learned)
        offsets = offsets_of(entities, predicates, learned)
        facts = self._facts.astype(np.int32)
        return Graph(entities, predicates, facts, self._weights, offsets, calibration)
