"""Verb steps whose matrices are weighted sums of ``outer(subject, object)``."""

from typing import Any

import numpy as np
import tensorly
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import clone
from sklearn.utils import assert_all_finite, check_array
from sklearn.utils.validation import check_is_fitted
from tensorly.tenalg import mode_dot
from tensorly.tucker_tensor import TuckerTensor

from .._utils import check_option, group_rows, kernel, progress, thread_pool
from ..base import BaseVerbStep, VerbModel, check_matrices_fit
from ..core import Phrases, Vocabulary, WordTable
from ..words import PMIWeighter
from ._matrices import Rank, check_rank, compress, noun_factors, on_numpy, top_triples


class TuckerCoreBuilder(BaseVerbStep):
    """Project each verb's weighted triples onto the noun factors.

    A verb's matrix is the sum of ``weight * outer(subject, object)`` over its
    triples: eq. 7 of Van de Cruys et al. 2013.

    Parameters
    ----------
    weighting : {"pmi", "count", "uniform"} or PMIWeighter, default="pmi"
        The weight of a triple. "pmi" is positive three-way PMI, the paper's eq. 10.
        If that leaves a verb no weight, its triples get their shares of its count.
    rank : int, float or tuple of three, default=None
        Compresses the core by a Tucker decomposition; None keeps it whole. An
        integer is the rank of the subject and object modes, and 0.1 picks the one that
        leaves a tenth of the size. A tuple gives the verb mode a rank too, with None
        for a whole mode. Features keep their number, but may turn slightly negative.
    latent_verbs : bool, default=False
        Whether to project the verb mode too, onto the verbs' own word vectors, as the
        paper's footnote 3 suggests. Similar verbs then share their evidence.
    handle_unknown : {"warn", "ignore", "error"}, default="warn"
        What to do about triples that ``fit`` leaves out for an unknown word.
    n_jobs : int, default=None
        The number of threads. None is as many as BLAS may use.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    verbs_ : ndarray of shape (n_verbs,)
        The verbs that had a triple, in alphabetical order.
    core_ : ndarray of shape (n_verbs, K, K)
        The core, by verb, subject factor and object factor. With ``latent_verbs`` its
        shape is (K, K, K), and with ``rank`` it is the ranks.
    verb_matrices_ : ndarray of shape (n_verbs, K, K)
        Each verb's matrix. With ``rank`` they are expanded on request only.

    See Also
    --------
    tucker_core : The same product, for a tensor of your own.
    SVOVectorizer.van_de_cruys_2013 : The whole model.

    References
    ----------
    - Tim Van de Cruys, Thierry Poibeau and Anna Korhonen, 2013. *A Tensor-based
      Factorization Model of Semantic Compositionality.* NAACL-HLT.
    - The decomposition: Ledyard R. Tucker, 1966. *Some Mathematical Notes on Three-mode
      Factor Analysis.* Psychometrika 31(3).
    - ``rank``: Lieven De Lathauwer, Bart De Moor and Joseph Vandewalle, 2000. *A
      Multilinear Singular Value Decomposition.* SIAM Journal on Matrix Analysis and
      Applications 21(4).

    Examples
    --------
    With one factor for animals and one for food, *chase* links animals to animals, and
    *eat* links them mostly to food.

    >>> from sklearn.pipeline import make_pipeline
    >>> from sktensorcomp import TuckerCoreBuilder, WordLookup, WordTable
    >>> table = WordTable.from_vectors({"cat": [1, 0], "rat": [1, 0], "corn": [0, 1]})
    >>> model = make_pipeline(WordLookup(table), TuckerCoreBuilder("count"))
    >>> eat = [("cat", "eat", "rat", 1), ("rat", "eat", "corn", 4)]
    >>> step = model.fit([("cat", "chase", "rat", 3), *eat])[-1]
    >>> for verb, matrix in zip(step.verbs_, step.core_):
    ...     print(verb, matrix.tolist())
    chase [[3.0, 0.0], [0.0, 0.0]]
    eat [[1.0, 4.0], [0.0, 0.0]]
    """

    def __init__(
        self,
        weighting: Any = "pmi",
        *,
        rank: Rank = None,
        latent_verbs: bool = False,
        handle_unknown: str = "warn",
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.weighting = weighting
        self.rank = rank
        self.latent_verbs = latent_verbs
        self.handle_unknown = handle_unknown
        self.n_jobs = n_jobs
        self.verbose = verbose

    def learn(self, phrases: Phrases, y: Any = None) -> VerbModel:
        """Return the verbs' matrices, whole or compressed."""
        table, verbs = phrases.word_table, phrases.verbs
        shape = check_rank(self.rank, len(verbs), table.n_columns)
        self._noun_factors = noun_factors(phrases)
        self._verb_factors = (
            table.verb_vectors(table.verbs.ids(verbs)) if self.latent_verbs else None
        )
        tensor = weighted_tensor(self.weighting, phrases)
        matrices = tucker_core(
            tensor,
            self._noun_factors,
            verb_factors=self._verb_factors,
            n_jobs=self.n_jobs,
            verbose=self.verbose,
        )
        self._own_core = None
        if self._verb_factors is not None:
            self._own_core = matrices
            matrices = on_numpy(mode_dot, matrices, self._verb_factors, mode=0)
        model = compress(verbs, matrices, shape)
        if shape is not None:
            self._own_core, self._verb_factors = None, model.arrays.get("verb_factors")
        return model

    @property
    def core_(self) -> np.ndarray:
        """The core. Where it is the model's array, a pickle holds no second copy."""
        if self._own_core is not None:
            return self._own_core
        arrays = self.model_.arrays
        return arrays["core" if "core" in arrays else "matrices"]

    def to_tucker(self) -> TuckerTensor:
        """Return the core and its factors as TensorLy's ``TuckerTensor``.

        Returns
        -------
        TuckerTensor
            The factors are for verbs, subjects and objects. The first is an identity
            matrix unless ``latent_verbs`` or ``rank`` reduces the verb mode.

        References
        ----------
        Jean Kossaifi, Yannis Panagakis, Anima Anandkumar and Maja Pantic, 2019.
        *TensorLy: Tensor Learning in Python.* JMLR 20(26).
        """
        check_is_fitted(self, "core_")
        verbs, nouns = self._verb_factors, self._noun_factors
        if verbs is None:
            verbs = np.eye(len(self.verbs_), dtype=nouns.dtype)
        factors = [tensorly.tensor(verbs)]
        for name in ("subject_factors", "object_factors"):
            basis = self.model_.arrays.get(name)
            factors.append(tensorly.tensor(nouns if basis is None else nouns @ basis))
        return TuckerTensor((tensorly.tensor(self.core_), factors))

    def _known_verbs(self, table: WordTable) -> Vocabulary | None:
        check_option(self.latent_verbs, "latent_verbs", (True, False))
        if self.latent_verbs and not table.verbs:
            raise ValueError(
                "latent_verbs=True needs a table with rows for verbs. Add them, or "
                "set latent_verbs=False."
            )
        return table.verbs if self.latent_verbs else None


class DistributionalVerbMatrix(BaseVerbStep):
    """Average ``outer(subject, object)`` over each verb's most frequent triples.

    This is the *dist* method of Polajnar et al. 2014.

    Parameters
    ----------
    weighting : {"uniform", "count", "pmi"} or PMIWeighter, default="uniform"
        The weight of a triple in the average. In the paper, counts only choose the
        triples.
    max_triples : int or None, default=1000
        How many of each verb's most frequent triples to use. None uses all.
    rank : int, float or tuple of three, default=None
        Compresses the matrices once they are learned, as in :class:`TuckerCoreBuilder`:
        0.1 leaves a tenth of their size. None keeps them whole.
    handle_unknown : {"warn", "ignore", "error"}, default="warn"
        What to do about triples that ``fit`` leaves out for an unknown word.
    n_jobs : int, default=None
        The number of threads. None is as many as BLAS may use.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    verbs_ : ndarray of shape (n_verbs,)
        The verbs that had a triple, in alphabetical order.
    verb_matrices_ : ndarray of shape (n_verbs, K, K)
        Their matrices: subject factors by object factors. With ``rank`` they are
        expanded on request only.

    See Also
    --------
    LogisticVerbMatrix : The same paper's trained matrices.
    TuckerCoreBuilder : A sum over all triples, weighted by PMI.

    References
    ----------
    - The matrix: Edward Grefenstette and Mehrnoosh Sadrzadeh, 2011. *Experimental
      Support for a Categorical Compositional Distributional Model of Meaning.* EMNLP.
    - *dist*: Tamara Polajnar, Laura Rimell and Stephen Clark, 2014. *Using Sentence
      Plausibility to Learn the Semantics of Transitive Verbs.* NIPS Workshop on
      Learning Semantics.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sktensorcomp import DistributionalVerbMatrix, WordLookup, WordTable
    >>> table = WordTable.from_vectors({"cat": [1, 0], "mouse": [0, 1]})
    >>> model = make_pipeline(WordLookup(table), DistributionalVerbMatrix())
    >>> model.fit([("cat", "chase", "mouse"), ("cat", "chase", "cat")])
    Pipeline(...)
    >>> model[-1].verb_matrices_
    array([[[0.5, 0.5],
            [0. , 0. ]]], dtype=float32)
    """

    def __init__(
        self,
        weighting: Any = "uniform",
        *,
        max_triples: int | None = 1000,
        rank: Rank = None,
        handle_unknown: str = "warn",
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.weighting = weighting
        self.max_triples = max_triples
        self.rank = rank
        self.handle_unknown = handle_unknown
        self.n_jobs = n_jobs
        self.verbose = verbose

    def learn(self, phrases: Phrases, y: Any = None) -> VerbModel:
        """Return each verb's average outer product."""
        nouns, top = noun_factors(phrases), top_triples(phrases, self.max_triples)
        shape = check_rank(self.rank, len(phrases.verbs), nouns.shape[1])
        tensor = weighted_tensor(self.weighting, phrases[top])
        verb_ids = tensor.coords[0]
        tensor.data /= np.bincount(verb_ids, np.abs(tensor.data))[verb_ids]
        matrices = tucker_core(tensor, nouns, n_jobs=self.n_jobs, verbose=self.verbose)
        return compress(phrases.verbs, matrices, shape)


def weighted_tensor(weighting: Any, phrases: Phrases) -> sparse.coo_array:
    """Build the verb x subject x object tensor of distinct triples."""
    if not hasattr(weighting, "fit_transform") and not (
        isinstance(weighting, str) and weighting in ("pmi", "count", "uniform")
    ):
        raise ValueError(
            "weighting must be 'pmi', 'count', 'uniform' or a PMIWeighter; got "
            f"{weighting!r}."
        )
    values = np.ones(len(phrases)) if weighting == "uniform" else phrases.counts
    cells = tuple(phrases.codes[slot] for slot in ("verb", "subject", "object"))
    shape = len(phrases.verbs), len(phrases.nouns), len(phrases.nouns)
    tensor = sparse.coo_array((values, cells), shape=shape)
    if weighting in ("count", "uniform"):
        return tensor
    weighter = PMIWeighter() if weighting == "pmi" else clone(weighting)
    weights = weighter.set_output(transform="default").fit_transform(tensor)
    # PMI is zero where a verb's triples are as frequent as chance, as in a tiny corpus.
    # They then get their shares of its count.
    verbs = cells[0]
    has_no_pmi = (np.bincount(weights.coords[0], minlength=shape[0]) == 0)[verbs]
    if not has_no_pmi.any():
        return weights
    shares = values / np.bincount(verbs, values)[verbs]
    cells = tuple(np.hstack([weights.coords, np.array(cells)[:, has_no_pmi]]))
    return sparse.coo_array((np.append(weights.data, shares[has_no_pmi]), cells), shape)


def tucker_core(
    X: Any,
    subject_factors: ArrayLike,
    object_factors: ArrayLike | None = None,
    verb_factors: ArrayLike | None = None,
    *,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> np.ndarray:
    """Multiply a tensor by the transposed factors along each mode.

    This is eq. 7 of Van de Cruys et al. 2013. With orthonormal factors it is the core
    of a Tucker decomposition. The n-mode products are TensorLy's. A sparse tensor is
    first contracted to small dense matrices, each over one verb's own nouns only.

    Parameters
    ----------
    X : {array-like, sparse array} of shape (n_verbs, n_subjects, n_objects)
        Dense, a SciPy ``coo_array`` or a pydata ``sparse.COO``.
    subject_factors : array-like of shape (n_subjects, K)
        The core is float32 if all the factors are, and float64 otherwise.
    object_factors : array-like of shape (n_objects, L), default=None
        By default the subject factors.
    verb_factors : array-like of shape (n_verbs, J), default=None
        By default each verb keeps its own slice.
    n_jobs : int, default=None
        The number of threads. None is as many as BLAS may use.
    verbose : bool, default=False
        Whether to show a progress bar.

    Returns
    -------
    ndarray of shape (n_verbs or J, K, L)

    See Also
    --------
    TuckerCoreBuilder : The same product as a verb step.

    References
    ----------
    - Tim Van de Cruys, Thierry Poibeau and Anna Korhonen, 2013. *A Tensor-based
      Factorization Model of Semantic Compositionality.* NAACL-HLT.
    - Ledyard R. Tucker, 1966. *Some Mathematical Notes on Three-mode Factor Analysis.*
      Psychometrika 31(3).
    - Jean Kossaifi, Yannis Panagakis, Anima Anandkumar and Maja Pantic, 2019.
      *TensorLy: Tensor Learning in Python.* JMLR 20(26).

    Examples
    --------
    The nouns are *cat*, *rat* and *corn*, with one factor for animals and one for food.
    The only verb is *eat*: a cat ate a rat once, and a rat ate corn four times.

    >>> from sktensorcomp import tucker_core
    >>> eat = [[0, 1, 0], [0, 0, 4], [0, 0, 0]]
    >>> tucker_core([eat], [[1, 0], [1, 0], [0, 1]])
    array([[[1., 4.],
            [0., 0.]]])
    """
    tensor = _check_tensor(X)
    if object_factors is None:
        object_factors = subject_factors
    subjects = _check_factors(subject_factors, "subject_factors", tensor.shape, 1)
    objects = _check_factors(object_factors, "object_factors", tensor.shape, 2)
    dtype = np.result_type(subjects, objects)
    shape = (tensor.shape[0], subjects.shape[1], objects.shape[1])
    check_matrices_fit(shape, dtype)
    if verb_factors is not None:
        verbs = _check_factors(verb_factors, "verb_factors", tensor.shape, 0)
        check_matrices_fit((shape[0] + verbs.shape[1], *shape[1:]), dtype)

    S, O = subjects.astype(dtype, copy=False), objects.astype(dtype, copy=False)
    core, is_sparse = np.zeros(shape, dtype), sparse.issparse(tensor)
    slices = group_rows(tensor.coords[0]) if is_sparse else list(enumerate(tensor))

    def project(verb: int, cells: Any) -> None:
        if is_sparse:
            nouns = (np.ascontiguousarray(axis[cells]) for axis in tensor.coords[1:])
            weights = tensor.data[cells].astype(dtype)
            left, right = _contract_sparsely(*nouns, weights, S, O)
        else:
            left, right = S, cells.astype(dtype, copy=False) @ O
        core[verb] = on_numpy(mode_dot, right, left.T, mode=0)
        advance(1)

    with (
        progress("Verb matrices", len(slices), verbose) as advance,
        thread_pool(n_jobs) as run,
    ):
        run(lambda each: project(*each), slices)
    if verb_factors is None:
        return core
    return on_numpy(mode_dot, core, verbs, mode=0, transpose=True)


def _check_tensor(X: Any) -> Any:
    """Return a dense array or a ``coo_array``."""
    is_sparse = hasattr(X, "coords") or sparse.issparse(X)
    if not is_sparse and getattr(X, "dtype", None) != np.float32:
        X = np.asarray(X, np.float64)
    if X.ndim != 3:
        raise ValueError(
            f"X must have the three axes verb, subject and object; got shape {X.shape}."
        )
    if is_sparse:
        X = sparse.coo_array((X.data, tuple(X.coords)), shape=X.shape)
    assert_all_finite(X.data if is_sparse else X, input_name="X")
    return X if is_sparse else np.asarray(X)


def _check_factors(
    factors: ArrayLike, name: str, shape: tuple[int, ...], axis: int
) -> np.ndarray:
    matrix = check_array(
        factors, dtype=[np.float64, np.float32], order="C", input_name=name
    )
    if len(matrix) != shape[axis]:
        raise ValueError(
            f"{name} has shape {matrix.shape}, but X has shape {shape}. It needs "
            f"{shape[axis]} rows, one for each index of axis {axis}."
        )
    return matrix


@kernel
def _contract_sparsely(
    subjects: np.ndarray,
    objects: np.ndarray,
    weights: np.ndarray,
    S: np.ndarray,
    O: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Write ``sum(weight * outer(S[s], O[o]))`` as ``left.T @ right``, with few rows.

    Pairs with one subject share a row, and so do pairs with one object. A pair that can
    join no row starts one for its commoner noun.
    """

    def add(total: np.ndarray, weight: float, row: np.ndarray) -> None:
        for k in range(len(row)):
            total[k] += weight * row[k]

    n_as_subject, n_as_object = np.zeros(len(S), np.int32), np.zeros(len(O), np.int32)
    for i in range(len(weights)):
        n_as_subject[subjects[i]] += 1
        n_as_object[objects[i]] += 1

    subject_row = np.full(len(S), -1, np.int32)
    object_row = np.full(len(O), -1, np.int32)
    starters = [0][:0]  # an empty list whose type numba can infer
    for i in range(len(weights)):
        s, o = subjects[i], objects[i]
        if subject_row[s] < 0 and object_row[o] < 0:
            if n_as_subject[s] >= n_as_object[o]:
                subject_row[s] = len(starters)
            else:
                object_row[o] = len(starters)
            starters.append(i)

    left = np.zeros((len(starters), S.shape[1]), S.dtype)
    right = np.zeros((len(starters), O.shape[1]), O.dtype)
    for row, i in enumerate(starters):
        if subject_row[subjects[i]] == row:
            add(left[row], S.dtype.type(1), S[subjects[i]])
        else:
            add(right[row], O.dtype.type(1), O[objects[i]])
    for i in range(len(weights)):
        s, o = subjects[i], objects[i]
        if subject_row[s] >= 0:
            add(right[subject_row[s]], weights[i], O[o])
        else:
            add(left[object_row[o]], weights[i], S[s])
    return left, right
