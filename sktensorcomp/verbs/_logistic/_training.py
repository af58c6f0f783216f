"""Training many verbs' logistic matrices, in threads or wherever joblib sends them."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import ThreadingBackend, get_active_backend

from ..._utils import progress, thread_count, thread_pool
from ...base import FrequencyBuckets
from ._negatives import sample_negatives
from ._solvers import solve_adadelta, solve_newton

_VERBS_PER_LOCAL_PART = 8
_VERBS_PER_SENT_PART = 16  # each takes the nouns along

Result = tuple[np.ndarray, int, bool]  # a matrix, its iterations, and convergence


class Examples(NamedTuple):
    """One verb's labelled (subject, object) pairs, and all that are attested."""

    verb: str
    pairs: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    attested: np.ndarray


@dataclass(frozen=True)
class Trainer:
    """What every verb's training has in common."""

    nouns: np.ndarray
    buckets: FrequencyBuckets
    negatives: str
    solver: str
    C: float
    max_iter: int
    tol: float
    seed: int

    def train_all(
        self, verbs: list[Examples], n_jobs: int | None, verbose: bool
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each verb's matrix, its iterations and whether it converged."""
        K = self.nouns.shape[1]
        matrices = np.empty((len(verbs), K, K), self.nouns.dtype)
        n_iter, converged = np.empty(len(verbs), int), np.empty(len(verbs), bool)
        # joblib's own threads would be polled for their results.
        is_local = type(get_active_backend(prefer="threads")[0]) is ThreadingBackend
        size = _VERBS_PER_LOCAL_PART if is_local else _VERBS_PER_SENT_PART
        n_parts = max(len(verbs) // size, min(len(verbs), 8))
        parts = np.array_split(np.arange(len(verbs)), n_parts)
        # Bound, since Dask would store large arguments on one mortal worker.
        tasks = [
            partial(_train_batch, self, [verbs[i] for i in part]) for part in parts
        ]
        n_jobs = thread_count(n_jobs) if is_local and not _configured_jobs() else n_jobs
        with progress("Verb matrices", len(verbs), verbose) as advance, thread_pool(1):
            for part, results in zip(parts, _on_backend(tasks, n_jobs), strict=True):
                for i, result in zip(part, results, strict=True):
                    matrices[i], n_iter[i], converged[i] = result
                advance(len(results))
        return matrices, n_iter, converged

    def train(self, examples: Examples) -> Result:
        """One verb. Its seed depends on its name, not on the other verbs."""
        verb, pairs, targets, weights, attested = examples
        rng = np.random.default_rng([self.seed, zlib.crc32(verb.encode())])
        if self.negatives in ("dissimilar", "random"):
            negatives = sample_negatives(
                pairs,
                attested,
                self.nouns,
                self._lengths,
                self.buckets,
                self.negatives,
                rng,
            )
            pairs = np.vstack([pairs, negatives])
            targets = np.append(targets, np.zeros(len(negatives)))
            weights = np.append(weights, np.ones(len(negatives)))
        problem = (
            self.nouns,
            pairs,
            targets,
            self.C * weights,
            self.max_iter,
            self.tol,
        )
        if self.solver == "newton":
            return solve_newton(*problem)
        return solve_adadelta(*problem, rng)

    @cached_property
    def _lengths(self) -> np.ndarray:
        return np.sqrt(np.einsum("ij,ij->i", self.nouns, self.nouns))


def _on_backend(
    tasks: Iterable[Callable[[], list[Result]]], n_jobs: int | None
) -> Iterator[list[Result]]:
    # -1 is left to the backend, and so is None under a parallel_config.
    if n_jobs != -1 and not (n_jobs is None and _configured_jobs()):
        n_jobs = thread_count(n_jobs)
    run = Parallel(n_jobs, max_nbytes=None, prefer="threads", return_as="generator")
    return run(delayed(task)() for task in tasks)


def _configured_jobs() -> int | None:
    """What a ``parallel_config`` asks for, if that is more than one."""
    n_jobs = effective_n_jobs(None)
    return None if n_jobs == 1 else n_jobs


def _train_batch(trainer: Trainer, verbs: list[Examples]) -> list[Result]:
    with thread_pool(1):  # since this may be another process
        return [trainer.train(examples) for examples in verbs]
