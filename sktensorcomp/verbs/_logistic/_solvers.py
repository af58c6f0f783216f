"""Solvers for one verb's matrix V, where P(plausible) = sigmoid(s' V o).

Both minimise ``sum(costs * cross_entropy) + |V|^2 / 2``. S and O hold the examples'
subject and object vectors as rows.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from ._kernel import gather_products, symmetric_product

_MAX_GRAM_SIDE = 6000  # examples; bounds the Gram matrix's memory
_MAX_HALVINGS = 30

_RHO, _EPSILON, _BATCH_SIZE = 0.95, 1e-6, 100  # ADADELTA, as in the paper's group
_VALIDATION_FRACTION, _PATIENCE = 0.1, 3


def bilinear(S: np.ndarray, V: np.ndarray, O: np.ndarray) -> np.ndarray:
    """``s' V o`` for each row."""
    return np.einsum("ij,ij->i", S @ V, O)


def weighted_outer_sum(S: np.ndarray, weights: np.ndarray, O: np.ndarray) -> np.ndarray:
    """The sum of ``weight * outer(s, o)`` over the rows."""
    return (S * weights.astype(S.dtype)[:, None]).T @ O


def _cross_entropy(scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return np.logaddexp(0, scores) - targets * scores


def solve_newton(
    nouns: np.ndarray,
    pairs: np.ndarray,
    targets: np.ndarray,
    costs: np.ndarray,
    max_iter: int,
    tol: float,
) -> tuple[np.ndarray, int, bool]:
    """Return the optimum, the number of Newton steps, and whether they sufficed.

    The optimum is ``sum(a * outer(s, o))`` with ``a = costs * (targets - p)``. So
    there is one unknown for each example, and the K x K features are needed only
    through their inner products, the Gram matrix G = (S S') * (O O').
    """
    S, O = nouns[pairs[:, 0]], nouns[pairs[:, 1]]
    times_gram = _gram_product(nouns, pairs, S, O)
    a, scores = np.zeros(len(pairs)), np.zeros(len(pairs))

    def objective(a: np.ndarray, scores: np.ndarray) -> float:
        return costs @ _cross_entropy(scores, targets) + a @ scores / 2

    for n_iter in range(max_iter + 1):
        p = expit(scores)
        residual = a + costs * (p - targets)
        converged = np.abs(residual / costs).max() <= tol
        if converged or n_iter == max_iter:
            break
        step = _newton_step(times_gram, residual, np.sqrt(costs * p * (1 - p)))
        change = times_gram(step)
        # Near the optimum the gain is below the rounding of G, hence the slack.
        ceiling = objective(a, scores) * (1 + 10 * float(np.finfo(S.dtype).eps))
        for _ in range(_MAX_HALVINGS):
            if objective(a + step, scores + change) <= ceiling:
                break
            step, change = step / 2, change / 2
        a, scores = a + step, scores + change
    return weighted_outer_sum(S, a, O), n_iter, bool(converged)


def _gram_product(
    nouns: np.ndarray, pairs: np.ndarray, S: np.ndarray, O: np.ndarray
) -> Callable[[np.ndarray], np.ndarray]:
    """``a -> G a``, through G itself where that is cheaper than through V."""
    n, K = S.shape
    if n > min(K * K // 2, _MAX_GRAM_SIDE):
        return lambda a: bilinear(S, weighted_outer_sum(S, a, O), O).astype(np.float64)
    subjects, objects = (_role_gram(nouns, role) for role in pairs.T)
    gram = gather_products(*subjects, *objects)
    return lambda a: symmetric_product(gram, a.astype(gram.dtype)).astype(np.float64)


def _role_gram(nouns: np.ndarray, role: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Inner products of the distinct nouns, and each example's place among them."""
    distinct, inverse = np.unique(role, return_inverse=True)
    vectors = nouns[distinct]
    return vectors @ vectors.T, inverse.astype(np.uint32)  # unsigned indexes faster


def _newton_step(
    times_gram: Callable[[np.ndarray], np.ndarray], residual: np.ndarray, d: np.ndarray
) -> np.ndarray:
    """Solve ``(I + d^2 G) step = -residual`` by conjugate gradients.

    Putting ``step = d z - residual`` gives the symmetric ``(I + d G d) z = d G
    residual``. It is solved only until the residual would shrink twentyfold.
    """
    goal = np.linalg.norm(residual) / 20
    z = np.zeros_like(residual)
    remainder = d * times_gram(residual)
    direction, size = remainder.copy(), remainder @ remainder
    for _ in range(2 * len(z)):
        if np.linalg.norm(d * remainder) <= goal:
            break
        image = direction + d * times_gram(d * direction)
        length = size / (direction @ image)
        z += length * direction
        remainder -= length * image
        size, previous = remainder @ remainder, size
        direction = remainder + size / previous * direction
    return d * z - residual


def solve_adadelta(
    nouns: np.ndarray,
    pairs: np.ndarray,
    targets: np.ndarray,
    costs: np.ndarray,
    max_iter: int,
    tol: float,
    rng: np.random.Generator,
) -> tuple[np.ndarray, int]:
    """Return the matrix that did best on a held-out tenth, and the epochs run."""
    S, O = nouns[pairs[:, 0]], nouns[pairs[:, 1]]
    n_held_out = int(len(pairs) * _VALIDATION_FRACTION)
    held_out, train = np.split(rng.permutation(len(pairs)), [n_held_out])
    if n_held_out == 0:
        held_out = train
    # ADADELTA's epsilon is meant for the mean loss, so the objective is scaled to that.
    weights, penalty = costs / costs[train].mean(), float(1 / costs[train].sum())

    V = np.zeros((S.shape[1], O.shape[1]), dtype=S.dtype)
    mean_square_gradient, mean_square_step = np.zeros_like(V), np.zeros_like(V)
    best, best_loss, best_epoch = V, np.inf, 0
    for epoch in range(1, max_iter + 1):
        starts = range(_BATCH_SIZE, len(train), _BATCH_SIZE)
        for batch in np.split(rng.permutation(train), starts):
            s, o = S[batch], O[batch]
            errors = weights[batch] * (expit(bilinear(s, V, o)) - targets[batch])
            gradient = weighted_outer_sum(s, errors / len(batch), o) + penalty * V
            mean_square_gradient += (1 - _RHO) * (gradient**2 - mean_square_gradient)
            step = gradient * np.sqrt(
                (mean_square_step + _EPSILON) / (mean_square_gradient + _EPSILON)
            )
            mean_square_step += (1 - _RHO) * (step**2 - mean_square_step)
            V = V - step
        losses = _cross_entropy(
            bilinear(S[held_out], V, O[held_out]), targets[held_out]
        )
        loss = np.average(losses, weights=weights[held_out])
        if loss < best_loss - tol:
            best, best_loss, best_epoch = V, loss, epoch
        elif epoch - best_epoch >= _PATIENCE:
            break
    return best, epoch
