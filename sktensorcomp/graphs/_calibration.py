"""From the trained tensor to log odds against corrupted facts, and to similarity."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from ..core import ARGUMENTS, Phrases
from ._embeddings import Embeddings
from ._graph import Graph, rarity_bonuses
from ._ranks import multiply

# With too few facts to hold any out, the calibration is this.
DEFAULT_CALIBRATION = np.array([0.7, 0.5, -1.5])
_L2_PENALTY = np.array([10.0, 3.0, 1.0])  # which keeps them near their last values
_N_CORRUPTIONS = 4  # of each argument
_MAX_FACTS = 10_000  # from which a metric is estimated


def offsets_of(
    entities: Embeddings, predicates: Embeddings, facts: np.ndarray
) -> np.ndarray:
    """Average each predicate's scores with one argument from any other fact."""
    bonuses, means = rarity_bonuses(entities.counts), []
    sizes = np.maximum(predicates.counts, 1).astype(np.float32)[:, None]
    totals = np.zeros(len(sizes))
    for column in facts[:, ::2].T:
        cells = np.ones(len(facts), np.float32), (facts[:, 1], column)
        counts = sparse.csr_array(cells, (len(sizes), len(bonuses)))
        sums = counts @ entities.vectors
        means += [sums / sizes, sums.sum(axis=0) / len(facts)]
        totals += counts @ bonuses / sizes[:, 0] + bonuses[column].mean()
    s, any_s, o, any_o = means
    totals += multiply(s, predicates.vectors) @ any_o
    totals += multiply(o, predicates.vectors, True) @ any_s
    return totals / 2


def with_metrics(
    entities: Embeddings, predicates: Embeddings, facts: np.ndarray
) -> list[Embeddings]:
    """Fit a metric to the queries' covariance, since many axes change no score."""
    s, v, o = facts[:: -(-len(facts) // _MAX_FACTS)].T
    S, V, O = entities.vectors[s], predicates.vectors[v], entities.vectors[o]
    places = (
        (multiply(S, V), multiply(O, V, True)),
        (multiply(O, S, True), multiply(S, O, True)),
    )
    found = []
    for side, queries in zip((entities, predicates), places, strict=True):
        values, axes = np.linalg.eigh(np.cov(np.vstack(queries), rowvar=False))
        metric = (axes * np.sqrt(values.clip(0))) @ axes.T
        centre = side.vectors.mean(axis=0)
        centre[1::2] *= side is entities  # so that a converse stays the conjugate
        found.append(replace(side, centre=centre, metric=metric.astype(np.float32)))
    return found


def calibrate(
    graph: Graph, held_out: Phrases, donors: Phrases, rng: np.random.Generator
) -> np.ndarray:
    """Fit a logistic regression to tell held-out facts from their corruptions."""
    parts = [held_out]
    for slot in ARGUMENTS * _N_CORRUPTIONS:
        codes = rng.choice(donors.codes[slot], len(held_out))
        corrupted = held_out.with_codes(**{slot: codes})
        parts.append(corrupted[~graph.knows(corrupted)])
    X = np.vstack([graph.evidence(part) for part in parts if len(part)])
    signs = np.where(np.arange(len(X)) < len(held_out), 1, -1)
    weights = np.where(signs > 0, 1, len(held_out) / max(len(X) - len(held_out), 1))

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        margins, away = signs * (X @ coefficients), coefficients - graph.calibration
        value = _L2_PENALTY @ away**2 / 2 - weights @ log_expit(margins)
        return value, _L2_PENALTY * away - (weights * signs * expit(-margins)) @ X

    bounds = (0.1, None), (0, None), (None, None)  # so that no order is reversed
    return minimize(loss, graph.calibration, jac=True, bounds=bounds).x
