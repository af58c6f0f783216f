"""The step that learns from the user's own triples."""

from dataclasses import replace
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state, check_scalar

from .._utils import check_number, progress, thread_pool
from ..base import plausibilities
from ..core import Phrases
from ..reading import GivesPhrases, as_phrases, check_fitted
from ._fitting import Fit, empty_graph
from ._graph import Graph, facts_in


class GraphAdapter(GivesPhrases):
    """Learn a low-rank tensor from triples, starting from their words' vectors.

    Each whole argument and predicate gets a complex vector: a part of its own, plus
    what its words give. So it learns opaque ids, and knows something of strings that
    ``fit`` never saw. The steps after it get the learned vectors, and their
    ``score_samples`` gives log odds against corrupted triples.

    It is what ``SVOVectorizer(adapt=True)`` uses. In a pipeline, it follows the word
    steps and any verb step, whose plausibility it takes into account.

    Parameters
    ----------
    n_components : int, default=128
        The tensor's rank, which is the number of complex values in a vector.
    dropout : float, default=0.25
        The share of an entity's values that each batch leaves out.
    alpha : float, default=0.003
        The weight of the N3 penalty, the sum of the values' cubed moduli.
    learning_rate : float, default=0.1
        The initial learning rate of Adagrad.
    batch_size : int, default=512
        The maximum number of triples in a batch.
    n_negatives : int, default=256
        The number of random entities that are negatives, beside a batch's own.
    max_iter : int, default=200
        The maximum number of epochs.
    validation_fraction : float, default=0.1
        The share of the distinct triples, up to 1,000, that says when to stop and
        calibrates the scores. The last epochs learn those too. If that would be under
        20 triples, none is held out, and the number of epochs is fixed.
    max_no_improvement : int, default=300
        The patience of early stopping, in batches with no better held-out rank.
    random_state : int, RandomState or None, default=None
        The seed.
    n_jobs : int, default=None
        The number of threads, of which training uses two. It changes no result.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    entities_, predicates_ : ndarray of str
        The fitted strings. Plain words that are read alike have one, the commonest.
    loss_curve_ : list of float
        Each epoch's mean cross-entropy, summed over the three slots.
    validation_scores_ : list of float
        The geometric mean of the held-out reciprocal ranks, after each epoch but the
        last ones.
    n_iter_ : int
        The number of epochs. Like the two lists, it covers any ``partial_fit`` too.
    graph_ : Graph
        All that was learned.

    See Also
    --------
    complete_phrase : Offers the fitted entities and predicates.
    sktensorcomp.evaluation.evaluate_completion : Ranks held-out triples.

    References
    ----------
    - Théo Trouillon and others, 2016. *Complex Embeddings for Simple Link Prediction.*
      ICML.
    - The N3 penalty: Timothée Lacroix, Nicolas Usunier and Guillaume Obozinski, 2018.
      *Canonical Tensor Decomposition for Knowledge Base Completion.* ICML.
    - Yihong Chen and others, 2021. *Relation Prediction as an Auxiliary Training
      Objective for Improving Multi-Relational Graph Representations.* AKBC.

    Examples
    --------
    >>> from sktensorcomp import GraphAdapter, SVOVectorizer, complete_phrase
    >>> graph = [
    ...     ("chloroquine", "treats", "malaria"), ("quinine", "treats", "malaria"),
    ...     ("insulin", "treats", "diabetes"), ("metformin", "treats", "diabetes"),
    ... ]
    >>> model = SVOVectorizer(adapt=GraphAdapter(n_components=64)).fit(graph)
    >>> sorted(dict(complete_phrase(model, "? treats malaria", k=2)))
    ['chloroquine', 'quinine']
    """

    # So that routing weights to a later classifier needs no request here.
    __metadata_request__fit: ClassVar = {"sample_weight": False}

    def __init__(
        self,
        n_components: int = 128,
        *,
        dropout: float = 0.25,
        alpha: float = 0.003,
        learning_rate: float = 0.1,
        batch_size: int = 512,
        n_negatives: int = 256,
        max_iter: int = 200,
        validation_fraction: float = 0.1,
        max_no_improvement: int = 300,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.dropout = dropout
        self.alpha = alpha
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.n_negatives = n_negatives
        self.max_iter = max_iter
        self.validation_fraction = validation_fraction
        self.max_no_improvement = max_no_improvement
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(
        self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Learn from the assertions that have both arguments, and from no denial.

        Parameters
        ----------
        X : Phrases
            From the word and verb steps.
        y : None
            Ignored. To leave out rows that are labelled false, give them no weight.
        sample_weight : array-like of shape (n_phrases,), default=None
            Multiplies the counts. A fact's total w weighs ``log(1 + w / median)``.

        Returns
        -------
        self
        """
        return self._learn(None, X, sample_weight)

    def partial_fit(
        self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Learn more triples, with a sample of the earlier ones so as to keep those.

        Parameters
        ----------
        X, y, sample_weight
            As for :meth:`fit`. The triples may have new entities and predicates.

        Returns
        -------
        self
        """
        return self._learn(getattr(self, "graph_", None), X, sample_weight)

    def transform(self, X: Any) -> Phrases:
        """Return the phrases, which come from the earlier steps, with the graph."""
        check_fitted(self, "graph_")
        return replace(self._check_phrases(X, self.graph_), graph=self.graph_)

    def score_samples(self, X: Any) -> np.ndarray:
        """Return each phrase's log odds against corrupted triples."""
        return plausibilities(self.transform(X), "ignore", self.n_jobs)

    def score(
        self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return the filtered mean reciprocal rank of held-out triples.

        Each subject and object is ranked by the tensor alone, among the entities of
        ``fit`` and of ``X``, less those that give another known triple. Denials are
        left out, and so are the triples of ``fit``, so that repeated rows do not leak.

        Parameters
        ----------
        X, y, sample_weight
            As for :meth:`fit`.

        Returns
        -------
        float
            Above 0, and at most 1.
        """
        phrases = self.transform(X).weighted(sample_weight)
        return self.graph_.mean_reciprocal_rank(phrases)

    @property
    def entities_(self) -> np.ndarray:
        return np.array(self.graph_.entities.names, dtype=object)

    @property
    def predicates_(self) -> np.ndarray:
        return np.array(self.graph_.predicates.names, dtype=object)

    @property
    def n_iter_(self) -> int:
        return len(self.loss_curve_)

    def _check_params(self) -> None:
        sizes = "n_components", "batch_size", "n_negatives", "max_iter"
        for name in (*sizes, "max_no_improvement"):
            check_scalar(getattr(self, name), name, Integral, min_val=1)
        for name in ("dropout", "validation_fraction", "alpha"):
            check_number(getattr(self, name), name, at_least=0)
        for name in ("dropout", "validation_fraction"):
            check_scalar(getattr(self, name), name, Real, max_val=0.9)
        check_number(self.learning_rate, "learning_rate", above=0)

    def _check_phrases(self, X: Any, graph: Graph | None) -> Phrases:
        phrases = as_phrases(X)
        if phrases.graph is not None:
            raise ValueError(
                "These phrases have passed a GraphAdapter already. Keep one, and give "
                "it more triples with partial_fit."
            )
        width = phrases.word_table.n_columns
        if graph and width != (fitted := len(graph.entities.word_map)):
            raise ValueError(
                f"The words have {width} columns, but GraphAdapter was fitted on "
                f"{fitted}. Refit it after the word steps."
            )
        return phrases

    def _learn(self, old: Graph | None, X: Any, sample_weight: Any) -> Self:
        self._check_params()
        P = facts_in(self._check_phrases(X, old).weighted(sample_weight))
        if old and 2 * self.n_components != (width := old.entities.rows.shape[1]):
            raise ValueError(
                f"The fitted tensor has n_components={width // 2}, which more triples "
                "cannot change. Keep it, or fit all the triples anew."
            )
        if len(P) == 0 and old:  # which must not stop a stream of batches
            return self
        if len(P) == 0:
            raise ValueError(
                "There is no triple to learn from: each is a denial, lacks an argument "
                "or has no weight. Give some assertions with a subject and an object."
            )
        losses, scores = (
            (self.loss_curve_, self.validation_scores_) if old else ([], [])
        )
        seed = check_random_state(self.random_state).randint(2**31)
        rng = np.random.default_rng([seed, len(losses)])
        with (
            thread_pool(self.n_jobs) as run,
            progress("Adapting", self.max_iter, self.verbose) as advance,
        ):
            old = old or empty_graph(P.word_table.n_columns, self.n_components, rng)
            fit = Fit(old, P, self, rng, run)
            self.graph_ = fit.run(advance)
        self.loss_curve_: list[float] = losses + fit.losses
        self.validation_scores_: list[float] = scores + fit.scores
        return self
