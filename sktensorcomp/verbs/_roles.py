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
    check_option,
    progress,
    thread_pool,
    unit_rows,
)
from ..base import BaseVerbStep, VerbModel
from ..core import ARGUMENTS, Phrases, cooccurrences
from ..words import NEGLIGIBLE, PMIWeighter, singular_axes, supported_rank
from ._network import fit_network
from ._paraphrases import ask_teacher, checked_paraphrases
from ._role_models import CompactRoles
from ._role_tensor import fit_tensor

_SMOOTHING, _VERB_AXES = 0.75, 200
_WHITENING = 0.33


class RoleVectorBuilder(BaseVerbStep):
    """Learn which nouns each verb takes, and which predicates say the same.

    ``SVOComposer("facts")`` then describes an argument by the verb's attested arguments
    that resemble it, after Edelstein and Reichart 2016. For a noun ``n``, that is the
    sum of its neighbours ``m``, each times ``cos(n, m) ** sharpness`` and its weight
    with the verb, plus ``prior`` times the verb's typical argument.

    From ``paraphrases`` or a ``teacher``, a small network learns converses, symmetric
    predicates and opposites. It reads a predicate's words, so it serves new predicates
    too. With neither, predicates are as alike as their word vectors, and all directed.

    The features use only subject-verb and verb-object counts, so phrases with an
    ``ABSENT`` argument count too: fit on ``corpus.clauses`` to use all of a corpus's
    pairs. For ``score_samples``, the step also smooths the tensor of whole triples
    through the word vectors.

    Parameters
    ----------
    n_components : int, default=152
        The most axes that a role vector has.
    n_neighbors : int, default=50
        How many similar nouns stand in for an argument. Similarity comes from the word
        vectors and from the verbs that take the nouns.
    sharpness : float, default=2.0
        The power of the cosine. Higher favours the closest neighbours.
    prior : float, default=0.25
        The weight of the typical argument, which decides where few neighbours are
        attested, as with a rare verb.
    names : bool, default=True
        Whether names count as arguments. Without them, a large corpus gives a smaller
        model, in which a name is judged by the common nouns that it resembles.
    paraphrases : frame or list of tuples, default=None
        Rows of ``first`` and ``second`` predicate, whether their arguments are
        ``crossed``, and their ``similarity``: ``("beat", "lose to", True, 1)`` for a
        converse, ``("marry", "marry", True, 1)`` for a symmetric predicate, and
        ``("raise", "cut", False, -1)`` for opposites. See also
        :func:`~sktensorcomp.datasets.load_wordnet`.
    teacher : object or str, default=None
        Labels further pairs, of verbs that have like vectors or share arguments. It
        names a cross-encoder for natural language inference, or has ``predict(pairs of
        sentences)``, which gives the logits of contradiction, entailment and neutral.
        It is not needed after ``fit``.
    n_pairs : int, default=110_000
        About how many pairs the teacher gets at most. Each is two questions.
    handle_unknown : {"warn", "ignore", "error"}, default="warn"
        What to do about nouns that ``fit`` leaves out because the table lacks them.
    random_state : int, RandomState or None, default=None
        Seeds a randomised SVD and the network.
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
        n_components: int = 152,
        *,
        n_neighbors: int = 50,
        sharpness: float = 2.0,
        prior: float = 0.25,
        names: bool = True,
        paraphrases: Any = None,
        teacher: Any = None,
        n_pairs: int = 110_000,
        handle_unknown: str = "warn",
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.n_neighbors = n_neighbors
        self.sharpness = sharpness
        self.prior = prior
        self.names = names
        self.paraphrases = paraphrases
        self.teacher = teacher
        self.n_pairs = n_pairs
        self.handle_unknown = handle_unknown
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def learn(self, phrases: Phrases, y: Any = None) -> VerbModel:
        """Return the verbs' roles and tensor, and any network for predicates."""
        table = phrases.word_table
        check_scalar(self.n_components, "n_components", Integral, min_val=1)
        check_scalar(self.n_neighbors, "n_neighbors", Integral, min_val=1)
        check_scalar(self.n_pairs, "n_pairs", Integral, min_val=1)
        check_option(self.names, "names", (True, False))
        check_number(self.sharpness, "sharpness", at_least=0)
        check_number(self.prior, "prior", at_least=0)
        check_fits_in_memory(
            (4, len(table.nouns) + table.n_columns, table.n_columns),
            table.dtype,
            "Dense copies of the nouns",
            "Give the words fewer columns first, as with WhitenedSVD().",
        )
        paraphrases = checked_paraphrases(self.paraphrases)
        if self.teacher is not None:
            paraphrases += ask_teacher(
                self.teacher, phrases, self.n_pairs, self.verbose
            )
        arrays = self._learn_roles(phrases)
        if paraphrases:
            arrays |= fit_network(paraphrases, phrases, self.random_state, self.verbose)
        return CompactRoles(phrases.verbs, table.n_columns, **arrays)

    def _learn_roles(self, phrases: Phrases) -> dict[str, np.ndarray]:
        table = phrases.word_table
        is_used = np.array([self.names or noun == noun.lower() for noun in table.nouns])
        words = unit_rows(table.noun_vectors(np.arange(len(table.nouns))))
        fillers = _fillers(
            phrases, words, is_used, self.n_components, self.random_state
        )
        for slot in ARGUMENTS:
            phrases = phrases.without([slot], ~is_used[phrases.codes[slot]])
        phrases = phrases[np.maximum(*(phrases.codes[s] for s in ARGUMENTS)) >= 0]
        if not len(phrases):
            raise ValueError("Every argument is a name. Pass names=True.")
        arrays = fit_tensor(phrases, words, fillers, self.n_jobs)

        by_role = [cooccurrences(phrases, "verb", s, table.dtype) for s in ARGUMENTS]
        nouns = arrays["pair_nouns"]
        rows = np.arange(2 * len(phrases.verbs)).repeat(np.diff(arrays["pair_starts"]))
        ppmi, counts = (
            sparse.vstack(roles, format="csr")[rows, nouns]
            for roles in (list(map(_smoothed_ppmi, by_role)), by_role)
        )
        used = fillers[: np.flatnonzero(is_used)[-1] + 1]
        neighbors, cosines = _nearest_nouns(
            used, np.unique(nouns), self.n_neighbors, self.n_jobs, self.verbose
        )
        weights = np.sqrt(ppmi) * np.log1p(counts / min(np.median(counts), 1))
        ids = np.uint16 if len(table.nouns) < 2**16 else np.int32
        return arrays | {
            "fillers": fillers,
            "neighbors": neighbors.astype(ids),
            "closeness": np.maximum(cosines, 0) ** float(self.sharpness),
            "pair_nouns": nouns.astype(ids),
            "pair_weights": weights,
            "prior": np.array(self.prior, table.dtype),
        }


def _smoothed_ppmi(counts: sparse.csr_array) -> sparse.csr_array:
    """Compute a positive PMI that does not favour rare columns."""
    weighter = PMIWeighter(smoothing=_SMOOTHING).set_output(transform="default")
    return weighter.fit_transform(counts)


def _fillers(
    phrases: Phrases, words: np.ndarray, is_used: np.ndarray, n_axes: int, seed: Any
) -> np.ndarray:
    """Describe each noun by its word vector and its verbs, as partly whitened rows."""
    by_role = [cooccurrences(phrases, s, "verb", words.dtype) for s in ARGUMENTS]
    counts = sparse.hstack(by_role, format="csr")
    by_verbs = _smoothed_ppmi(counts)
    # Halfway to unit length: frequent nouns shape the axes without drowning the rest.
    squares = (by_verbs * by_verbs).sum(axis=1)
    by_verbs.data /= np.repeat(squares, np.diff(by_verbs.indptr)) ** 0.25
    rank = supported_rank(by_verbs.shape, _VERB_AXES)
    by_verbs = by_verbs @ singular_axes(by_verbs, rank, seed)
    unit_rows(by_verbs.T)
    both = np.hstack([words, unit_rows(by_verbs)])

    weights = np.sqrt(counts.sum(axis=1) + 1) * is_used
    weights /= weights.sum() or 1
    both -= weights @ both
    variances, axes = np.linalg.eigh((both.T * weights) @ both)
    most = min(int(np.sum(variances > NEGLIGIBLE * variances[-1])) or 1, n_axes)
    top = -1 - np.arange(supported_rank((2 * len(both),), most))
    axes, _ = svd_flip(axes[:, top], None)  # LAPACK's signs are arbitrary
    return unit_rows(both @ (axes / np.maximum(variances[top], 1e-12) ** _WHITENING))


def _nearest_nouns(
    nouns: np.ndarray, candidates: np.ndarray, k: int, n_jobs: int | None, verbose: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Find the ids and cosines of each unit row's ``k`` nearest candidates."""
    k, vectors = min(k, len(candidates)), nouns[candidates]
    with (
        progress("Similar nouns", len(nouns), verbose) as advance,
        thread_pool(n_jobs) as run,
    ):

        def search(rows: slice) -> tuple[np.ndarray, np.ndarray]:
            block = nouns[rows] @ vectors.T
            top = np.sort(np.argpartition(block, -k, axis=1)[:, -k:], axis=1)
            advance(len(block))
            return candidates[top], np.take_along_axis(block, top, axis=1)

        ids, cosines = zip(*run(search, batches(len(nouns), len(vectors))), strict=True)
    return np.vstack(ids), np.vstack(cosines)
