"""The verb step of the default model."""

from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_scalar
from sklearn.utils.extmath import svd_flip

from .._utils import (
    batches,
    check_fits_in_memory,
    check_number,
    progress,
    thread_pool,
    unit_rows,
)
from ..base import BaseVerbStep, VerbModel
from ..core import ARGUMENTS, Phrases, cooccurrences
from ..words import NEGLIGIBLE, PMIWeighter, singular_axes, supported_rank
from ._role_models import RolesAndTensor
from ._role_tensor import fit_tensor

_SMOOTHING, _VERB_AXES = 0.75, 200


class RoleVectorBuilder(BaseVerbStep):
    """Learn which nouns each verb takes as subject and as object.

    ``SVOComposer("roles")`` then describes an argument by the verb's attested arguments
    that resemble it, after Edelstein and Reichart 2016. For a noun ``n``, that is the
    sum over its neighbours ``m`` of ``cos(n, m) ** sharpness * PPMI(verb, m) * m``,
    plus ``prior`` times the verb's typical argument.

    The features use only subject-verb and verb-object counts, so phrases with an
    ``ABSENT`` argument count too: fit on ``corpus.clauses`` to use all of a corpus's
    pairs. For ``score_samples``, the step also smooths the tensor of whole triples
    through the word vectors.

    Parameters
    ----------
    n_components : int, default=300
        The most axes that a role vector has.
    n_neighbors : int, default=50
        How many similar nouns stand in for an argument. Similarity comes from the word
        vectors and from the verbs that take the nouns.
    sharpness : float, default=2.0
        The power of the cosine. Higher favours the closest neighbours.
    prior : float, default=0.25
        The weight of the typical argument, which decides where few neighbours are
        attested, as with a rare verb.
    handle_unknown : {"warn", "ignore", "error"}, default="warn"
        What to do about nouns that ``fit`` leaves out because the table lacks them.
    random_state : int, RandomState or None, default=None
        Seeds a randomised SVD.
    n_jobs : int, default=None
        The number of threads. None is as many as BLAS may use.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    verbs_ : ndarray of shape (n_verbs,)
        The verbs that had an argument, in alphabetical order.
    verb_matrices_ : ndarray of shape (n_verbs, K, K)
        The outer product of each verb's typical subject and object, which
        :meth:`Phrases.apply_verb` and the other methods of :class:`SVOComposer` use. It
        is computed on request. Its rank is one, so ``TuckerCoreBuilder`` serves better.

    See Also
    --------
    SVOVectorizer : By default, this step with its word steps and composition.
    TuckerCoreBuilder : A full matrix for each verb.

    References
    ----------
    Lilach Edelstein and Roi Reichart, 2016. *A Factorized Model for Transitive Verbs in
    Compositional Distributional Semantics.* arXiv:1609.07756.

    Examples
    --------
    To run a service is to operate it, and to make a film is to produce it.

    >>> from sklearn.pipeline import make_pipeline
    >>> from sktensorcomp import RoleVectorBuilder, SVOComposer, WordLookup
    >>> from sktensorcomp import PMIWeighter, WhitenedSVD, most_similar_verbs
    >>> from sktensorcomp.datasets import load_wikipedia
    >>> corpus = load_wikipedia().limit(nouns=1_000, verbs=100)
    >>> model = make_pipeline(
    ...     WordLookup(corpus.contexts),
    ...     PMIWeighter(),
    ...     WhitenedSVD(random_state=0),
    ...     RoleVectorBuilder(random_state=0),
    ...     SVOComposer("roles"),
    ... ).fit(corpus.clauses)
    >>> for phrase in "company run service", "company make film":
    ...     print(most_similar_verbs(model, phrase, 1, contextualize_landmark=True))
    [('operate', ...)]
    [('produce', ...)]
    """

    learns_from = "pairs"

    def __init__(
        self,
        n_components: int = 300,
        *,
        n_neighbors: int = 50,
        sharpness: float = 2.0,
        prior: float = 0.25,
        handle_unknown: str = "warn",
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.n_neighbors = n_neighbors
        self.sharpness = sharpness
        self.prior = prior
        self.handle_unknown = handle_unknown
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def learn(self, phrases: Phrases, y: Any = None) -> VerbModel:
        """Return the nouns' neighbors, and their weights in each verb's roles."""
        table = phrases.word_table
        check_scalar(self.n_components, "n_components", Integral, min_val=1)
        check_scalar(self.n_neighbors, "n_neighbors", Integral, min_val=1)
        check_number(self.sharpness, "sharpness", at_least=0)
        check_number(self.prior, "prior", at_least=0)
        check_fits_in_memory(
            (4, len(table.nouns) + table.n_columns, table.n_columns),
            table.dtype,
            "Dense copies of the nouns",
            "Give the words fewer columns first, as with WhitenedSVD().",
        )
        by_role = [cooccurrences(phrases, "verb", s, table.dtype) for s in ARGUMENTS]
        words = unit_rows(table.noun_vectors(np.arange(len(table.nouns))))
        counts = _interleave(*by_role).T.tocsr()

        nouns = _describe_nouns(words, counts, self.random_state)
        attested = np.flatnonzero(np.diff(counts.indptr))
        neighbors, cosines = nearest_nouns(
            nouns, attested, self.n_neighbors, self.n_jobs, self.verbose
        )
        fillers = unit_rows(nouns[:, : self.n_components].copy())
        ppmi = [smoothed_ppmi(role) for role in by_role]
        own = _interleave(*ppmi)
        means = sparse.csr_array([role.mean(axis=0) for role in ppmi], dtype=own.dtype)
        weights = sparse.vstack([own, means], format="csr")
        return RolesAndTensor(
            phrases.verbs,
            table.n_columns,
            fillers=fillers,
            neighbors=neighbors,
            closeness=np.maximum(cosines, 0) ** float(self.sharpness),
            slot_starts=weights.indptr.astype(np.int64),
            slot_nouns=weights.indices.astype(np.int32),
            slot_weights=weights.data,
            typical_fillers=_typical_fillers(own, fillers),
            typical_words=unit_rows(own @ words),
            prior=np.array(self.prior, table.dtype),
            **fit_tensor(phrases, words, fillers, self.n_jobs),
        )


def _interleave(
    subjects: sparse.csr_array, objects: sparse.csr_array
) -> sparse.csr_array:
    """Interleave the rows: each verb's subjects, then its objects."""
    stacked = sparse.vstack([subjects, objects], format="csr")
    return stacked[np.arange(stacked.shape[0]).reshape(2, -1).T.ravel()]


def smoothed_ppmi(counts: sparse.csr_array) -> sparse.csr_array:
    """Compute a positive PMI that does not favour rare columns."""
    weighter = PMIWeighter(smoothing=_SMOOTHING).set_output(transform="default")
    return weighter.fit_transform(counts)


def by_their_verbs(counts: sparse.csr_array, random_state: Any) -> np.ndarray:
    """Describe nouns as unit rows, from their counts in each verb's roles alone."""
    by_verbs = smoothed_ppmi(counts)
    # Halfway to unit length: frequent nouns shape the axes without drowning the rest.
    squares = (by_verbs * by_verbs).sum(axis=1)
    by_verbs.data /= np.repeat(squares, np.diff(by_verbs.indptr)) ** 0.25
    rank = supported_rank(by_verbs.shape, _VERB_AXES)
    singular_vectors = by_verbs @ singular_axes(by_verbs, rank, random_state)
    unit_rows(singular_vectors.T)
    return unit_rows(singular_vectors)


def _describe_nouns(words: np.ndarray, counts: Any, random_state: Any) -> np.ndarray:
    """Join the nouns' word vectors with their verbs, and whiten them to unit rows."""
    both = np.hstack([words, by_their_verbs(counts, random_state)])
    weights = np.sqrt(counts.sum(axis=1) + 1)
    weights /= weights.sum()
    both -= weights @ both
    variances, axes = np.linalg.eigh((both.T * weights) @ both)
    most = int(np.sum(variances > NEGLIGIBLE * variances[-1])) or 1
    top = -1 - np.arange(supported_rank((2 * len(both),), most))
    axes, _ = svd_flip(axes[:, top], None)  # LAPACK's signs are arbitrary
    return unit_rows(both @ (axes / np.sqrt(np.maximum(variances[top], 1e-12))))


def nearest_nouns(
    nouns: np.ndarray, candidates: np.ndarray, k: int, n_jobs: int | None, verbose: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Find the ids and cosines of each unit row's ``k`` nearest candidates."""
    k, vectors = min(k, len(candidates)), nouns[candidates]
    ids = np.empty((len(nouns), k), np.int32)
    cosines = np.empty((len(nouns), k), nouns.dtype)
    with (
        progress("Similar nouns", len(nouns), verbose) as advance,
        thread_pool(n_jobs) as run,
    ):

        def search(rows: slice) -> None:
            block = nouns[rows] @ vectors.T
            top = np.sort(np.argpartition(block, -k, axis=1)[:, -k:], axis=1)
            ids[rows] = candidates[top]
            cosines[rows] = np.take_along_axis(block, top, axis=1)
            advance(len(block))

        run(search, batches(len(nouns), len(candidates)))
    return ids, cosines


def _typical_fillers(weights: sparse.csr_array, fillers: np.ndarray) -> np.ndarray:
    """Average each role's fillers, and subtract what all verbs have in common."""
    typical = unit_rows(weights @ fillers)
    for role in (typical[::2], typical[1::2]):
        filled = role.any(axis=1)
        if filled.sum() > 1:
            role[filled] -= role[filled].mean(axis=0)
    return unit_rows(typical)
