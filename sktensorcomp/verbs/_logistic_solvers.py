"""Solvers for one verb's matrix V, where P(plausible) = sigmoid(s' V o).

Both minimise ``sum(costs * cross_entropy) + |V|^2 / 2``. S and O hold the examples'
subject and object vectors as rows.
"""

from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit, xlog1py, xlogy

from .._utils import kernel

Solution = tuple[np.ndarray, int, bool]  # V, the iterations, and whether they sufficed

_MAX_HALVINGS = 30
_MIN_VARIANCE = 1e-30  # of a saturated example, since steps divide by it
_MAX_GRAM_SIDE = 6000  # examples; bounds the Gram matrix's memory
_MAX_ROUNDING = 1e-2  # of a score, by a bound that is seldom approached
_RHO, _EPSILON, _BATCH_SIZE = 0.95, 1e-6, 100  # ADADELTA's settings
_VALIDATION_FRACTION, _PATIENCE = 0.1, 3


def solve_newton(
    nouns: np.ndarray,
    pairs: np.ndarray,
    targets: np.ndarray,
    costs: np.ndarray,
    max_iter: int,
    tol: float,
) -> Solution:
    """Find the optimum by Newton's method.

    The optimum is ``sum(a * outer(s, o))`` with ``a = costs * (targets - p)``. So
    there is one unknown for each example, and the K x K features are needed only
    through their inner products, the Gram matrix G = (S S') * (O O').
    """
    order = np.argsort(pairs[:, 0], kind="stable")  # for the cache
    features = KroneckerFeatures(nouns, pairs[order], float(np.linalg.norm(costs)))
    targets, costs = targets[order], costs[order]
    a, scores, signs = np.zeros(len(pairs)), np.zeros(len(pairs)), 2 * targets - 1
    loss, last_loss = costs.sum() * np.log(2), np.inf
    # Near the optimum the gain is below the rounding of G.
    slack = 1 + 10 * float(np.finfo(features.dtype).eps)

    for n_iter in range(max_iter + 1):
        errors = expit(-signs * scores)  # not 1 - p, which would round to zero
        residual = a - signs * costs * errors
        # With a large C or long vectors, all errors are under tol far from the optimum.
        is_near = np.abs(residual / costs).max() <= tol
        converged = is_near and _duality_gap(features, a, signs, costs) <= tol * loss
        if converged or n_iter == max_iter or (is_near and loss >= last_loss):
            break
        curvature = costs * np.maximum(errors * (1 - errors), _MIN_VARIANCE)
        step, change = _newton_step(features, residual, curvature)
        last_loss = loss
        for _ in range(_MAX_HALVINGS):
            new_a, new_scores = a + step, scores + change
            loss = costs @ _cross_entropy(new_scores, targets) + new_a @ new_scores / 2
            if loss <= last_loss * slack:
                break
            step, change = step / 2, change / 2
        a, scores = new_a, new_scores
    return features.weighted_sum(a), n_iter, bool(converged)


def _duality_gap(
    features: "KroneckerFeatures", a: np.ndarray, signs: np.ndarray, costs: np.ndarray
) -> float:
    """Bound how far the loss is above its minimum, by the nearest dual point."""
    margins = signs * features.times_gram(a)  # anew, so that rounding errors show
    implied = signs * a / costs  # each example's error, if this were the optimum
    q = implied.clip(0, 1)
    divergence = xlogy(q, q) + q * np.logaddexp(0, margins)
    divergence += xlog1py(1 - q, -q) + (1 - q) * np.logaddexp(0, -margins)
    gap, excess = costs @ divergence, signs * costs * (implied - q)
    return gap + excess @ features.times_gram(excess) / 2 if excess.any() else gap


def _newton_step(
    features: "KroneckerFeatures", residual: np.ndarray, curvature: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Solve ``(I + curvature G) step = -residual``; return the step and ``G step``.

    In ``y = step / curvature`` the system is symmetric and has the same residual, so
    conjugate gradients stop when that would shrink twentyfold. A stop on a weighted
    residual leaves verbs unsolved at a large C.
    """
    n = len(residual)
    operator = partial(LinearOperator, (n, n), dtype=residual.dtype)
    system = operator(lambda y: curvature * (y + features.times_gram(curvature * y)))
    preconditioner = operator(lambda remainder: remainder / curvature)
    y, _ = cg(system, -residual, rtol=1 / 20, M=preconditioner)
    return curvature * y, features.times_gram(curvature * y)


def solve_adadelta(
    nouns: np.ndarray,
    pairs: np.ndarray,
    targets: np.ndarray,
    costs: np.ndarray,
    max_iter: int,
    tol: float,
    rng: np.random.Generator,
) -> Solution:
    """Run ADADELTA, and keep the matrix that is best on a held-out tenth."""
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
            errors = weights[batch] * (expit(_bilinear(s, V, o)) - targets[batch])
            gradient = _weighted_outer_sum(s, errors / len(batch), o) + penalty * V
            mean_square_gradient += (1 - _RHO) * (gradient**2 - mean_square_gradient)
            step = gradient * np.sqrt(
                (mean_square_step + _EPSILON) / (mean_square_gradient + _EPSILON)
            )
            mean_square_step += (1 - _RHO) * (step**2 - mean_square_step)
            V = V - step
        scores = _bilinear(S[held_out], V, O[held_out])
        losses = _cross_entropy(scores, targets[held_out])
        loss = np.average(losses, weights=weights[held_out])
        if loss < best_loss - tol:
            best, best_loss, best_epoch = V, loss, epoch
        elif epoch - best_epoch >= _PATIENCE:
            return best, epoch, True
    return best, max_iter, False


def _cross_entropy(scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return np.logaddexp(0, (1 - 2 * targets) * scores)


def _bilinear(S: np.ndarray, V: np.ndarray, O: np.ndarray) -> np.ndarray:
    """Compute ``s' V o`` for each row."""
    return np.einsum("ij,ij->i", S @ V, O)


def _weighted_outer_sum(
    S: np.ndarray, weights: np.ndarray, O: np.ndarray
) -> np.ndarray:
    """Add up ``weight * outer(s, o)`` over the rows."""
    return (S * weights.astype(S.dtype)[:, None]).T @ O


class KroneckerFeatures:
    """Multiply by the features ``outer(s, o)`` of (subject, object) pairs.

    The features are never built. The products are over the distinct nouns, and in
    float64 if weights of length ``norm`` would make the rounding error too large.
    """

    def __init__(self, nouns: np.ndarray, pairs: np.ndarray, norm: float) -> None:
        (subjects, self._subjects), (objects, self._objects) = (
            np.unique(role, return_inverse=True) for role in pairs.T
        )
        S, O = nouns[subjects], nouns[objects]
        largest_entry = float(np.vecdot(S, S).max()) * float(np.vecdot(O, O).max())
        rounding = float(np.finfo(nouns.dtype).eps) * largest_entry * norm
        self.dtype: Any = np.float64 if rounding > _MAX_ROUNDING else nouns.dtype
        self._S, self._O = (rows.astype(self.dtype, copy=False) for rows in (S, O))
        self._gram = None
        if len(pairs) <= min(nouns.shape[1] ** 2 // 2, _MAX_GRAM_SIDE):
            grams = self._S @ self._S.T, self._O @ self._O.T
            ids = self._subjects.astype(np.uint32), self._objects.astype(np.uint32)
            self._gram = np.empty(len(pairs) * (len(pairs) + 1) // 2, self.dtype)
            _fill_packed_gram(self._gram, *grams, *ids)
        else:  # it is cheaper to go through V
            self._rows = self._S[self._subjects], self._O[self._objects]

    def weighted_sum(self, weights: np.ndarray) -> np.ndarray:
        """Add up ``weight * outer(s, o)`` over the pairs."""
        cells = weights.astype(self.dtype), (self._subjects, self._objects)
        return self._S.T @ (sparse.coo_array(cells) @ self._O)

    def times_gram(self, weights: np.ndarray) -> np.ndarray:
        """Multiply by the features' inner products, ``G = (S S') * (O O')``."""
        if self._gram is None:
            S, O = self._rows
            product = _bilinear(S, _weighted_outer_sum(S, weights, O), O)
        else:
            product = _symmetric_product(self._gram, weights.astype(self.dtype))
        return product.astype(np.float64)


@kernel
def _fill_packed_gram(
    packed: np.ndarray,
    subject_gram: np.ndarray,
    object_gram: np.ndarray,
    subjects: np.ndarray,
    objects: np.ndarray,
) -> None:
    """Write G's lower triangle, row after row. Unsigned ids index faster."""
    for i in range(len(subjects)):
        subject_row, object_row = subject_gram[subjects[i]], object_gram[objects[i]]
        row = packed[i * (i + 1) // 2 :]
        for j in range(i + 1):
            row[j] = subject_row[subjects[j]] * object_row[objects[j]]


@kernel
def _symmetric_product(packed: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """Multiply a vector by the symmetric matrix whose lower triangle is given."""
    out = np.zeros_like(vector)
    for i in range(len(vector)):
        row, value, total = packed[i * (i + 1) // 2 :], vector[i], vector.dtype.type(0)
        for j in range(i):
            total += row[j] * vector[j]
            out[j] += row[j] * value
        out[i] += total + row[i] * value
    return out
