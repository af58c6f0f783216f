"""The verb step of the default model."""

from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state, check_scalar

from ..._utils import check_fits_in_memory, check_number, unit_rows
from ...base import BaseVerbStep, VerbModel
from ...core import ARGUMENTS, Phrases, cooccurrences
from ._fillers import describe_nouns, nearest_nouns, smoothed_ppmi, typical_fillers
from ._tensor import RolesAndTensor
from ._tensor_fit import fit_tensor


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
        Whether to show progress bars.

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
        counts = _slots(*by_role).T.tocsr()
        work = self.n_jobs, self.verbose

        nouns = describe_nouns(
            words, counts, check_random_state(self.random_state), *work
        )
        attested = np.flatnonzero(np.diff(counts.indptr))
        neighbors, cosines = nearest_nouns(nouns, attested, self.n_neighbors, *work)
        fillers = unit_rows(nouns[:, : self.n_components].copy())
        ppmi = [smoothed_ppmi(role) for role in by_role]
        own = _slots(*ppmi)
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
            typical_fillers=typical_fillers(own, fillers),
            typical_words=unit_rows(own @ words),
            prior=np.array(self.prior, table.dtype),
            **fit_tensor(phrases, words, fillers, self.n_jobs),
        )


def _slots(subjects: sparse.csr_array, objects: sparse.csr_array) -> sparse.csr_array:
    """Interleave the rows: each verb's subjects, then its objects."""
    stacked = sparse.vstack([subjects, objects], format="csr")
    return stacked[np.arange(stacked.shape[0]).reshape(2, -1).T.ravel()]
