"""The *reg* and *reg+* verb steps of Polajnar, Rimell and Clark 2014."""

import warnings
import zlib
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from scipy.special import expit
from sklearn.base import ClassifierMixin, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_random_state, check_scalar, column_or_1d

from .._utils import (
    check_number,
    check_option,
    group_rows,
    is_among,
    progress,
    thread_count,
    thread_pool,
)
from ..base import BaseVerbStep, FrequencyBuckets, VerbModel, bilinear_scores
from ..core import ARGUMENTS, SLOTS, Phrases, add_up, concatenate, noun_totals
from ..reading import is_reported, report_unknown, unknown_words
from ._logistic_solvers import Solution, solve_adadelta, solve_newton
from ._matrices import Rank, check_rank, compress, noun_factors, top_triples

_VERBS_PER_BATCH = 16  # each batch takes the nouns along to its worker


class LogisticVerbMatrix(ClassifierMixin, BaseVerbStep):
    """Learn each verb's matrix as a classifier of plausible (subject, object) pairs.

    The probability of a phrase is ``sigmoid(s' V o)``, and V minimises
    ``C * sum(cross_entropy) + |V|^2 / 2``, as in ``LogisticRegression`` with no
    intercept.

    Parameters
    ----------
    negatives : {"dissimilar", "random", "none", "labels"}, default="dissimilar"
        Where implausible examples come from. "dissimilar" is *reg* of Polajnar et
        al. 2014: as many as there are positives, made by replacing the subject, the
        object or both with the least similar noun of like frequency, and never an
        attested triple. "random" takes any noun of like frequency. "none" is *reg+*.
        "labels" reads two classes from ``y`` and weights each row by its count and
        its ``sample_weight``.
    C : float, default=1.0
        The inverse strength of the L2 penalty.
    rescale : bool, default=True
        Whether nouns that are on average shorter than unit length are all stretched to
        it by one factor for training. The penalty would otherwise leave every
        probability at a half. V still applies to the nouns as given.
    solver : {"newton", "adadelta"}, default="newton"
        "newton" finds the exact optimum. "adadelta" is the paper's: batches of 100,
        stopped early on a tenth of the examples.
    max_triples : int or None, default=1000
        How many of each verb's most frequent triples are positives. None uses all,
        as "labels" always does.
    rank : int, float or tuple of three, default=None
        Compresses the matrices once they are learned, as in :class:`TuckerCoreBuilder`:
        0.1 leaves a tenth of their size. None keeps them whole.
    max_iter : int, default=1000
        The most Newton steps or epochs for one verb. A ``ConvergenceWarning`` says if
        that was too few.
    tol : float, default=1e-4
        Newton stops when the optimality condition holds for each example's
        probability to within this, and the duality gap is at most this share of the
        loss. ADADELTA stops after three epochs that lower the held-out loss by less.
    handle_unknown : {"warn", "ignore", "error"}, default="warn"
        What to do about unknown words. ``fit`` leaves their triples out, and
        predictions use the mean vector or matrix.
    random_state : int, RandomState or None, default=None
        Seeds the negatives and the batches.
    n_jobs : int, default=None
        How many verbs train at once, in threads or on joblib's current backend. None
        follows ``joblib.parallel_config``, or else is as many as BLAS may use.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    verbs_ : ndarray of shape (n_verbs,)
        The verbs that had a triple, in alphabetical order.
    verb_matrices_ : ndarray of shape (n_verbs, K, K)
        Their matrices: subject factors by object factors. With ``rank`` they are
        expanded on request only.
    classes_ : ndarray of shape (2,)
        The labels, or 0 for implausible and 1 for plausible.
    n_iter_ : ndarray of shape (n_verbs,)
        The Newton steps or epochs that each verb took.

    See Also
    --------
    DistributionalVerbMatrix : The same paper's averaged matrices.
    SVOVectorizer.polajnar_2014 : The whole model.

    References
    ----------
    - *reg* and *reg+*: Tamara Polajnar, Laura Rimell and Stephen Clark, 2014. *Using
      Sentence Plausibility to Learn the Semantics of Transitive Verbs.* NIPS Workshop
      on Learning Semantics.
    - Training on plausibility: Tamara Polajnar, Luana Fagarasan and Stephen Clark,
      2014. *Reducing Dimensions of Tensors in Type-Driven Distributional Semantics.*
      EMNLP.
    - "adadelta": Matthew D. Zeiler, 2012. *ADADELTA: An Adaptive Learning Rate Method.*
      arXiv:1212.5701.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sktensorcomp import LogisticVerbMatrix, WordLookup, WordTable
    >>> table = WordTable.from_vectors({"cat": [1, 0], "mouse": [0, 1]})
    >>> model = make_pipeline(WordLookup(table), LogisticVerbMatrix("labels"))
    >>> phrases = [("cat", "chase", "mouse"), ("mouse", "chase", "cat")]
    >>> model.fit(phrases, [1, 0]).predict(phrases)
    array([1, 0])
    """

    classes_: np.ndarray

    def __init__(
        self,
        negatives: str = "dissimilar",
        *,
        C: float = 1.0,
        rescale: bool = True,
        solver: str = "newton",
        max_triples: int | None = 1000,
        rank: Rank = None,
        max_iter: int = 1000,
        tol: float = 1e-4,
        handle_unknown: str = "warn",
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.negatives = negatives
        self.C = C
        self.rescale = rescale
        self.solver = solver
        self.max_triples = max_triples
        self.rank = rank
        self.max_iter = max_iter
        self.tol = tol
        self.handle_unknown = handle_unknown
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def learn(self, phrases: Phrases, y: Any = None) -> VerbModel:
        """Return each verb's trained matrix."""
        modes = ("dissimilar", "random", "none", "labels")
        check_option(self.negatives, "negatives", modes)
        check_option(self.solver, "solver", ("newton", "adadelta"))
        check_number(self.C, "C", above=0)
        check_scalar(self.max_iter, "max_iter", Integral, min_val=1)
        check_number(self.tol, "tol", at_least=0)

        if self.negatives == "labels":
            by_class = (add_up(phrases[y == label]) for label in self.classes_)
            phrases = concatenate(implausible := next(by_class), next(by_class))
            targets = (np.arange(len(phrases)) >= len(implausible)).astype(float)
            chosen, weights = np.ones(len(phrases), dtype=bool), phrases.counts
        else:
            self.classes_ = np.array([0, 1])
            chosen = top_triples(phrases, self.max_triples)
            targets = weights = np.ones(len(phrases))

        table, nouns = phrases.word_table, noun_factors(phrases)
        shape = check_rank(self.rank, len(phrases.verbs), table.n_columns)
        mean_square = float(np.vecdot(nouns, nouns).mean(dtype=float))
        gain = 1 / mean_square if self.rescale and 1e-30 < mean_square < 1 else 1.0
        if (stretch := nouns.dtype.type(gain**0.5)) != 1:
            nouns = nouns * stretch
        sampler = NegativeSampler(nouns, FrequencyBuckets(table, noun_totals(phrases)))
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        pairs = np.stack([phrases.codes[slot] for slot in ARGUMENTS], axis=1)
        # A clone, so that no earlier fit is sent to the workers.
        tasks, train = [], partial(clone(self)._train_verb, nouns, sampler)
        for verb, rows in group_rows(phrases.codes["verb"]):
            examples = (each[rows][chosen[rows]] for each in (pairs, targets, weights))
            # By the verb's name, so that it does not depend on the other verbs.
            own_seed = [seed, zlib.crc32(phrases.verbs[verb].encode())]
            # Bound, since Dask would store large arguments on one worker that may die.
            tasks.append(partial(train, *examples, pairs[rows], own_seed))

        matrices = np.empty((len(tasks), table.n_columns, table.n_columns), nouns.dtype)
        self._run(tasks, matrices)
        matrices *= gain
        return compress(phrases.verbs, matrices, shape)

    def _run(self, tasks: list[partial[Solution]], out: np.ndarray) -> None:
        """Train the verbs into ``out``, in threads or on joblib's backend."""
        n, n_jobs = len(tasks), self.n_jobs
        if n_jobs != -1 and (n_jobs is not None or effective_n_jobs(None) == 1):
            n_jobs = thread_count(n_jobs)  # otherwise the backend knows its size
        size = min(n // 8 or 1, _VERBS_PER_BATCH)
        run = Parallel(
            n_jobs,
            prefer="threads",
            batch_size=size,
            max_nbytes=None,
            return_as="generator",
        )
        self.n_iter_, converged = np.empty(n, int), np.empty(n, bool)
        with progress("Verb matrices", n, self.verbose) as advance, thread_pool(1):
            for i, solution in enumerate(run(delayed(task)() for task in tasks)):
                out[i], self.n_iter_[i], converged[i] = solution
                advance(1)
        if not converged.all():
            warnings.warn(
                f"{np.sum(~converged)} verbs did not converge. Raise max_iter or tol, "
                "lower C, or scale the words by OnWords(Normalizer()).",
                ConvergenceWarning,
                stacklevel=2,
            )

    def _train_verb(
        self,
        nouns: np.ndarray,
        sampler: "NegativeSampler",
        pairs: np.ndarray,
        targets: np.ndarray,
        weights: np.ndarray,
        attested: np.ndarray,
        seed: list[int],
    ) -> Solution:
        """Add negatives to one verb's labelled (subject, object) pairs, and solve."""
        rng = np.random.default_rng(seed)
        with thread_pool(1):  # holds BLAS to one thread, also in another process
            if self.negatives in ("dissimilar", "random"):
                negatives = sampler.sample(pairs, attested, self.negatives, rng)
                pairs = np.vstack([pairs, negatives])
                targets = np.append(targets, np.zeros(len(negatives)))
                weights = np.append(weights, np.ones(len(negatives)))
            problem = nouns, pairs, targets, self.C * weights, self.max_iter, self.tol
            if self.solver == "newton":
                return solve_newton(*problem)
            return solve_adadelta(*problem, rng)

    def _check_labels(self, y: Any, n_phrases: int) -> np.ndarray:
        labels = column_or_1d(super()._check_labels(y, n_phrases))
        if len(classes := np.unique(labels)) != 2:
            raise ValueError(
                f"y must have two classes, implausible and plausible; it has "
                f"{len(classes)}. For more, put a classifier after SVOComposer."
            )
        self.classes_ = classes
        return labels

    def decision_function(self, X: Phrases) -> np.ndarray:
        """Return ``s' V o``, the log-odds that each of n phrases is plausible.

        A denial has the opposite sign.
        """
        phrases = self.transform(X)
        ids = {slot: phrases.ids(slot) for slot in SLOTS}
        if is_reported(phrases, self.handle_unknown):
            report_unknown(unknown_words(phrases, ids), self.handle_unknown)
        scores = bilinear_scores(phrases, unit=False)
        return np.where(phrases.negated, -scores, scores)

    def predict_proba(self, X: Phrases) -> np.ndarray:
        """Return the n x 2 probabilities of the classes, for n phrases."""
        scores = self.decision_function(X)
        return expit(np.stack([-scores, scores], axis=1))

    def predict(self, X: Phrases) -> np.ndarray:
        """Return each phrase's likelier class."""
        plausible = self.decision_function(X) > 0
        return self.classes_[plausible.astype(int)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.target_tags.required = self.negatives == "labels"
        return tags


class NegativeSampler:
    """Draw implausible examples, as in section 2.2 of Polajnar et al. 2014."""

    def __init__(self, nouns: np.ndarray, buckets: FrequencyBuckets) -> None:
        lengths = np.sqrt(np.einsum("ij,ij->i", nouns, nouns))
        self.nouns, self.buckets = nouns, buckets
        self.lengths = np.where(lengths, lengths, 1)

    def sample(
        self, positives: np.ndarray, attested: np.ndarray, mode: str, rng: Any
    ) -> np.ndarray:
        """Return up to one (subject, object) for each positive, none of them attested.

        Each positive gives three candidates: its subject, its object or both are
        replaced by the most dissimilar or a random noun of like frequency.
        """
        n, (s, o) = np.int64(len(self.nouns)), positives.T
        new_s, new_o = (
            self._dissimilar(role) if mode == "dissimilar" else self._random(role, rng)
            for role in (s, o)
        )
        pool = np.unique([new_s * n + o, s * n + new_o, new_s * n + new_o])
        pool = pool[~is_among(pool, np.sort(attested[:, 0] * n + attested[:, 1]))]
        return np.stack(np.divmod(rng.permutation(pool)[: len(positives)], n), axis=1)

    def _dissimilar(self, role: np.ndarray) -> np.ndarray:
        """Pick the peer least like the average of each noun and the role's centroid."""
        ids, inverse, repeats = np.unique(role, return_inverse=True, return_counts=True)
        nouns, peers = self.nouns, self.buckets.peers(ids)
        targets = nouns[ids]
        targets += (repeats / len(role)).astype(nouns.dtype) @ targets
        cosines = np.column_stack([np.vecdot(nouns[each], targets) for each in peers.T])
        cosines /= self.lengths[peers]
        cosines[peers == ids[:, None]] = np.inf
        return peers[np.arange(len(peers)), cosines.argmin(axis=1)][inverse]

    def _random(self, role: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        peers = self.buckets.peers(role)
        draws = rng.random(peers.shape) + (peers == role[:, None])
        return peers[np.arange(len(peers)), draws.argmin(axis=1)]
