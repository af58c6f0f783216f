"""The *dist* verb step of Polajnar, Rimell and Clark 2014."""

from typing import Any

import numpy as np

from ...base import BaseVerbStep, VerbModel
from ...core import Phrases
from .._triples import noun_factors, top_triples
from ._compression import Rank, check_rank, compress
from ._core import tucker_core
from ._weighting import weighted_tensor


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
