"""What is learned from a graph, and what the later steps ask of it."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from .._utils import is_among, unit_rows
from ..core import ARGUMENTS, SLOTS, Phrases, Vocabulary, is_complete
from ._embeddings import Embeddings
from ._ranks import index_of, multiply, tensor_ranks

# Saved models rely on these.
_RARE_COUNT, _RARE_WEIGHT = 10, 0.5
_FEW_FACTS = 5
_ALIKE, _STEEPNESS = 0.65, 8  # the cosine with a similarity of a half
_SIDES = ("entities", "predicates")


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """What a :class:`~sktensorcomp.GraphAdapter` has learned. Its members are internal.

    Examples
    --------
    >>> from sktensorcomp import SVOVectorizer
    >>> model = SVOVectorizer(adapt=True).fit([("quinine", "treats", "malaria")])
    >>> model.pipeline_["adapt"].graph_
    Graph(2 entities, 1 predicates, 1 facts)
    """

    entities: Embeddings
    predicates: Embeddings
    facts: np.ndarray  # (n, 3): sorted ids, with a passive's arguments in active order
    weights: np.ndarray  # (n,)
    offsets: np.ndarray  # of each predicate: the mean score of corrupted facts
    calibration: np.ndarray  # the tensor's weight, the verb step's, and the intercept

    def plausibility(self, P: Phrases) -> np.ndarray:
        """Return the log odds that each assertion is a fact and not a corruption.

        With a new argument, the fewer facts a predicate has, the more is left to the
        verb step. For a new predicate, all is.
        """
        evidence, (s, v, o) = self.evidence(P), (self.ids(P, slot) for slot in SLOTS)
        counts = self.predicates.counts[v]
        shares = np.where((s >= 0) & (o >= 0), 1, counts / (counts + _FEW_FACTS))
        own = np.vecdot(evidence, self.calibration)
        return evidence[:, 1] + (v >= 0) * shares * (own - evidence[:, 1])

    def evidence(self, P: Phrases) -> np.ndarray:
        """Return the columns that ``calibration`` weighs."""
        (i, s), (j, v), (k, o) = (self.look_up(P, slot) for slot in SLOTS)
        scores = np.vecdot(multiply(s, v), o) - self.offsets[j]
        scores += self._bonuses[i] + self._bonuses[k]
        prior = np.zeros(len(P))
        if (model := P.verb_model) is not None:
            words = replace(P, graph=None, slot_vectors={}).without_false_agents()
            prior = model.plausibility(words) - model.even_odds
            prior *= model.log_odds_per_unit
        return np.column_stack([scores, prior, np.ones(len(P))])

    def look_up(self, P: Phrases, slot: str) -> list[np.ndarray]:
        """Return the ids, which are -1 for new strings, and the vectors in a slot."""
        return P.by_string(slot, self.side(slot).look_up)

    def ids(self, P: Phrases, slot: str) -> np.ndarray:
        """Return only the ids."""
        return P.by_string(slot, self._ids)[0]

    def side(self, slot: str) -> Embeddings:
        return self.predicates if slot == "verb" else self.entities

    def directions(self, P: Phrases, slot: str) -> np.ndarray:
        """Return vectors to compare: zeros for a string that was not fitted."""
        return self.side(slot).directions(self.ids(P, slot))

    @staticmethod
    def similarity(directions: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Say, from 0 to 1, how far the graph uses pairs of strings alike."""
        cosines = np.vecdot(directions, others).clip(0)
        return cosines**_STEEPNESS / (cosines**_STEEPNESS + _ALIKE**_STEEPNESS)

    def move(self, vectors: np.ndarray, P: Phrases, slot: str) -> None:
        """Turn fitted strings' word vectors to what was learned, in place."""
        if len(rows := np.flatnonzero(self.ids(P, slot) >= 0)):
            (moves,), own = P[rows].by_string(slot, self._moves), vectors[rows]
            lengths = np.vecdot(own.copy(), unit_rows(own))  # squares may underflow
            vectors[rows] = unit_rows(own + moves) * lengths[:, None]

    def shortlist(self, P: Phrases, slot: str, n: int, only_new: bool) -> list[str]:
        """List the n best entities for one phrase's slot, by the tensor alone.

        For its verb, list the commonest predicates.
        """
        scores = self.predicates.counts
        if slot != "verb":
            (i, s), (j, v), (k, o) = (self.look_up(P, each) for each in SLOTS)
            query = multiply(s, v) if slot == "object" else multiply(o, v, True)
            scores = self.entities.vectors @ query[0] + self._bonuses[:-1]
            if only_new:
                own, other, given = (2, 0, i) if slot == "object" else (0, 2, k)
                rows = (self.facts[:, other] == given) & (self.facts[:, 1] == j)
                scores[self.facts[rows, own]] = -np.inf
        return [*self.side(slot).names.take(np.argsort(-scores, kind="stable")[:n])]

    def knows(self, P: Phrases) -> np.ndarray:
        """Tell which phrases are fitted facts."""
        triples = np.column_stack([self.ids(P, slot) for slot in SLOTS])
        return is_among(self._keys_of(triples), self._keys) & (triples >= 0).all(axis=1)

    def mean_reciprocal_rank(self, P: Phrases) -> float:
        """Rank the arguments of counted assertions that are not fitted facts."""
        if not len(P := facts_in(P)):
            raise ValueError("There is no triple to score. Give complete assertions.")
        if (is_new := ~self.knows(P)).any():
            P = P[is_new]
        else:
            message = "Every triple was seen in fit, so this is a training score."
            warnings.warn(f"{message} Hold some out.", UserWarning, stacklevel=4)
        (s, o), new = self._with_new_ids(P, ARGUMENTS)
        (v,), others = self._with_new_ids(P, ("verb",))
        entities = np.vstack([self.entities.vectors, new])
        triples, rows = np.unique(np.c_[s, v, o], axis=0, return_inverse=True)
        predicates = np.vstack([self.predicates.vectors, others])[triples[:, 1]]
        known = index_of(np.vstack([self.facts, triples]), len(entities))
        ids = np.arange(len(entities))
        bonuses = self._bonuses.take(ids, mode="clip")
        ranks = tensor_ranks(triples, predicates, ids, entities, known, bonuses)
        means = (1 / ranks).reshape(2, -1).mean(axis=0)
        return float(np.average(means[rows.ravel()], weights=P.counts))

    def contents(self) -> dict[str, Any]:
        """Return arrays and lists of strings by name."""
        found = {field.name: getattr(self, field.name) for field in fields(self)}
        for name in _SIDES:
            side = found.pop(name)
            found |= {f"{name}.{f.name}": getattr(side, f.name) for f in fields(side)}
        return found

    @staticmethod
    def from_contents(contents: Mapping[str, Any]) -> "Graph":
        """Undo :meth:`contents`."""

        def read(name: str) -> Any:
            if name in _SIDES:
                names = (f"{name}.{field.name}" for field in fields(Embeddings))
                return Embeddings(*map(read, names))
            value = contents[name]
            return value if isinstance(value, np.ndarray) else Vocabulary(value)

        return Graph(*(read(field.name) for field in fields(Graph)))

    def _with_new_ids(self, P: Phrases, slots: tuple[str, ...]) -> tuple[Any, Any]:
        """Number new strings after the fitted ones, and return their vectors too."""
        side = self.side(slots[0])
        ids, _, new = side.number(P, slots)
        alike, vectors = side.find(new.forms), side.from_words(new)
        own = len(side.names) + (alike < 0).cumsum() - 1
        own = np.append(np.arange(len(side.names)), np.where(alike < 0, own, alike))
        return own[ids], vectors[alike < 0]

    def _keys_of(self, triples: np.ndarray) -> np.ndarray:
        shape = [len(self.side(slot).names) for slot in SLOTS]
        return np.ravel_multi_index(tuple(triples.T), shape, mode="clip")

    def _ids(self, P: Phrases, slot: str) -> tuple[np.ndarray]:
        return (self.look_up(P, slot)[0],)

    def _moves(self, P: Phrases, slot: str) -> tuple[np.ndarray]:
        """Take the directions to the words' space. A narrow one holds less of them."""
        directions, word_map = self.directions(P, slot), self.side(slot).word_map
        share = min(word_map.shape[0] / word_map.shape[1], 1)
        lengths = np.sqrt(share * np.vecdot(directions, directions))
        return (unit_rows(directions @ word_map.T) * lengths[:, None],)

    @cached_property
    def _bonuses(self) -> np.ndarray:
        """Of each entity, and last of a new one."""
        return rarity_bonuses(np.append(self.entities.counts, 0))

    @cached_property
    def _keys(self) -> np.ndarray:
        return self._keys_of(self.facts)  # which are sorted

    def __reduce__(self) -> Any:
        return Graph.from_contents, (self.contents(),)  # which names no private class

    def __deepcopy__(self, memo: Any) -> "Graph":
        return self

    def __repr__(self) -> str:
        sizes = len(self.entities.names), len(self.predicates.names), len(self.facts)
        return "Graph({:,} entities, {:,} predicates, {:,} facts)".format(*sizes)


Graph.from_contents.__module__ = "sktensorcomp.graphs"


def facts_in(P: Phrases) -> Phrases:
    """Keep the counted assertions that have both arguments."""
    return P[is_complete(P) & ~P.negated & (P.counts > 0)]


def rarity_bonuses(counts: np.ndarray) -> np.ndarray:
    """Return each entity's bias, which offsets training's bias against rare ones."""
    return (_RARE_WEIGHT * np.log1p(_RARE_COUNT / (counts + 1))).astype(np.float32)
