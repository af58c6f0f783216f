"""The whole pipeline, bound to its corpus."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from narwhals.dependencies import is_dask_dataframe
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if

from .._utils import (
    DefaultSteps,
    cached_fit,
    check_option,
    nested_estimators,
    output_arrays,
    use_store,
)
from ..base import (
    BaseComposition,
    BaseVerbStep,
    BaseWordStep,
    StoredVerbs,
    feature_names,
    features_of,
    plausibilities,
)
from ..compose import SVOComposer
from ..core import SLOTS, UNKNOWN_ID, Phrases
from ..corpus import Corpus
from ..datasets import load_wikipedia
from ..graphs import GraphAdapter
from ..reading import (
    TakesPhrases,
    WordLookup,
    as_phrases,
    check_fitted,
    check_lengths,
    check_verb_column,
)
from ..verbs import LogisticVerbMatrix, RoleVectorBuilder, TuckerCoreBuilder
from ..words import OnWords, WordDistiller
from . import _presets
from ._streaming import map_partitions, map_rows, outer_client
from ._view import formulas_in, silenced, view_of

_PRETRAINED = "pretrained"
_UNKNOWN_POLICIES = ("subword", "warn", "ignore", "error")
_MAX_COMPOSITION_ROWS = 10_000  # a composition that learns is fitted on a sample
_MIN_ROWS_FOR_DASK = 1_000
_Method = Callable[["SVOVectorizer", Phrases], np.ndarray]


def _adapts(vectorizer: "SVOVectorizer") -> bool:
    if not vectorizer.adapt:
        raise AttributeError("Only a model that learns from X has it: set adapt=True.")
    return True


class SVOVectorizer(TakesPhrases, TransformerMixin, DefaultSteps):
    """Turn (subject, verb, object) phrases into features, learned from a corpus.

    With no corpus, it is the pretrained model for English, whose ``fit`` only loads
    arrays. With one, it learns the same model from those counts. The papers' models are
    :meth:`van_de_cruys_2013` and :meth:`polajnar_2014`.

    This is the pipeline of :class:`WordLookup`, word steps, verb step and
    :class:`SVOComposer`. ``fit`` learns from the corpus, and from ``X`` only with
    ``adapt``. It needs no labels, so it can stand in front of any classifier. Seeded
    fits on a corpus are cached, in memory and on disk, so a search repeats none.

    Parameters
    ----------
    corpus : Corpus or "pretrained", default=None
        None is the pretrained model. Given ``words`` or ``verbs``, it learns those from
        the counts of :func:`~sktensorcomp.datasets.load_wikipedia`. With "pretrained",
        ``words`` transforms the pretrained word vectors instead of the counts.
    words : transformer or "passthrough", default=None
        Any matrix transformer from context counts to word vectors, or a pipeline of
        them that ends in a :class:`WordDistiller`. None is a pipeline of
        ``PMIWeighter(smoothing=0.75)``, ``WhitenedSVD()``, ``Normalizer()`` and
        ``WordDistiller()``; for ready vectors, ``StandardScaler()`` replaces the first
        two. The nested parameters of every default step can be set. With no corpus,
        one that the pretrained step lacks makes ``fit`` learn that step anew.
    verbs : verb step or "passthrough", default=None
        None is what the composition needs: ``TuckerCoreBuilder()`` for verb matrices,
        no step for verb vectors, or else ``RoleVectorBuilder()``, which on the
        pretrained words is ``PretrainedVerbs()``.
    composition : str or transformer, default=None
        A method of :class:`SVOComposer`, or any transformer of :class:`Phrases`, such
        as a ``FunctionTransformer`` or a :class:`~sktensorcomp.base.BaseComposition`.
        It is fitted on up to 10,000 of the corpus's triples. None is "facts", or
        "add" with ``verbs="passthrough"``.
    adapt : bool or GraphAdapter, default=False
        Whether ``fit`` also learns from the triples in ``X``. True is
        ``GraphAdapter()``. The model then has ``partial_fit`` and ``score``.
    handle_unknown : {"subword", "warn", "ignore", "error"}, default="subword"
        "subword" gives each unknown word a vector of its own, from its pieces and its
        string. With "warn" or "ignore", the mean vector or matrix stands in for all of
        them; "warn" also says which, and in what share of the rows, once for each call.
    language : str or None, default="en"
        The language in which unknown words are lemmatised. See :class:`WordLookup`.
    function_words : mapping or "en", default=None
        Another language's function words, as in :class:`WordLookup`.
    encoder : object or str, default=None
        A source of vectors for unknown words, as in :class:`WordLookup`. A
        ``WordDistiller`` that has no encoder learns from this one too. For a model that
        needs none after ``fit``, set ``words__worddistiller__encoder`` instead.
    random_state : int, RandomState or None, default=0
        Seeds every step that has no seed of its own.
    memory : False, path or joblib.Memory, default=None
        Where seeded word and verb fits outlive the process. None is the shared, bounded
        disk cache (see :func:`clear_cache`), and False is nowhere. A folder or a
        ``Memory`` is used in its place, with no bound. Steps that hold your own code
        are never stored.
    n_jobs : int, default=None
        Given to every step that has no ``n_jobs`` of its own.
    verbose : bool, default=False
        Whether the steps show progress bars.

    Attributes
    ----------
    pipeline_ : Pipeline
        The fitted steps, named ``lookup``, ``words``, ``verbs``, any ``adapt``, and
        ``composition``.
    n_features_in_, feature_names_in_ : int and ndarray of str
        The number of columns of ``X`` in ``fit``, and their names if they had any.

    See Also
    --------
    TextVectorizer : Features for whole texts.
    PhraseSimilarity : Similarities of pairs, scored against ratings.
    save_model : Stores a fitted model without its corpus.

    References
    ----------
    - The role vectors: Lilach Edelstein and Roi Reichart, 2016. *A
      Factorized Model for Transitive Verbs in Compositional Distributional Semantics.*
      arXiv:1609.07756.
    - Its smoothed PMI: Omer Levy, Yoav Goldberg and Ido Dagan, 2015. *Improving
      Distributional Similarity with Lessons Learned from Word Embeddings.* TACL 3.
    - The pretrained model's encoders: Nils Reimers and Iryna Gurevych, 2019.
      *Sentence-BERT: Sentence Embeddings using Siamese BERT-Networks.* EMNLP-IJCNLP.
    - Its teacher: Pengcheng He, Jianfeng Gao and Weizhu Chen, 2023. *DeBERTaV3:
      Improving DeBERTa using ELECTRA-Style Pre-Training with Gradient-Disentangled
      Embedding Sharing.* ICLR.

    Examples
    --------
    >>> from sktensorcomp import SVOVectorizer
    >>> beat, lost_to, swapped = SVOVectorizer().fit_transform(
    ...     [
    ...         ("Brazil", "beat", "Italy"),
    ...         ("Italy", "lost to", "Brazil"),
    ...         ("Italy", "beat", "Brazil"),
    ...     ]
    ... )
    >>> bool(beat @ lost_to > beat @ swapped)
    True

    Learn from your own counts. In these, chefs slice what they cut, and senators lower
    it.

    >>> from sktensorcomp import Corpus
    >>> corpus = Corpus.from_tables(triples=[
    ...     ("chef", "cut", "onion", 9), ("chef", "slice", "onion", 4),
    ...     ("senator", "cut", "tax", 9), ("senator", "lower", "tax", 4),
    ... ])
    >>> cut, sliced, lowered = SVOVectorizer(corpus).fit_transform(
    ...     [("chef", verb, "onion") for verb in ("cut", "slice", "lower")]
    ... )
    >>> bool(cut @ sliced > cut @ lowered)
    True
    """

    # A default follows the steps before it.
    _step_names = ("words", "composition", "verbs", "adapt")
    # So that routing weights to a later classifier needs no request here.
    __metadata_request__fit: ClassVar = {"sample_weight": False}

    def __init__(
        self,
        corpus: Corpus | str | None = None,
        *,
        words: Any = None,
        verbs: Any = None,
        composition: Any = None,
        adapt: Any = False,
        handle_unknown: str = "subword",
        language: str | None = "en",
        function_words: Mapping[str, Any] | str | None = None,
        encoder: Any = None,
        random_state: int | np.random.RandomState | None = 0,
        memory: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.corpus = corpus
        self.words = words
        self.verbs = verbs
        self.composition = composition
        self.adapt = adapt
        self.handle_unknown = handle_unknown
        self.language = language
        self.function_words = function_words
        self.encoder = encoder
        self.random_state = random_state
        self.memory = memory
        self.n_jobs = n_jobs
        self.verbose = verbose

    @classmethod
    def pretrained(cls, **params: Any) -> Self:
        """Make the pretrained model, as ``SVOVectorizer()`` does.

        It knows common nouns, names, adjectives and predicates of several words, and
        gives any other word a vector from its pieces. Its features may improve between
        releases; :func:`save_model` or a pickle of the fitted model freezes them.

        Parameters
        ----------
        **params : dict
            Any parameters of the class but ``corpus``. Here ``words`` transforms the
            pretrained word vectors. With that, ``verbs``, or a ``composition`` of verb
            matrices, the verbs are learned anew from the bundled counts.

        Returns
        -------
        SVOVectorizer
            Not yet fitted, and as quick to clone or to send to a worker as any other.

        Examples
        --------
        >>> from sktensorcomp import SVOVectorizer
        >>> SVOVectorizer.pretrained(composition="add")
        SVOVectorizer(composition='add', corpus='pretrained')
        """
        if "corpus" in params:
            raise TypeError(
                "The pretrained model has its own corpus. To learn from yours, use "
                "SVOVectorizer(corpus)."
            )
        return cls(_PRETRAINED).set_params(**params)

    @classmethod
    def van_de_cruys_2013(
        cls, corpus: Corpus | None = None, n_components: int = 300, **params: Any
    ) -> Self:
        """Make the 2013 paper's model: PPMI, KL-NMF, a Tucker core, ``relational``.

        Parameters
        ----------
        corpus : Corpus, default=None
            None is the bundled one. The paper's scale is
            ``limit(nouns=10_000, verbs=1_000, contexts=2_000)``.
        n_components : int, default=300
            The number of latent factors.
        **params : dict
            Any other parameters of the class.

        Returns
        -------
        SVOVectorizer

        References
        ----------
        Tim Van de Cruys, Thierry Poibeau and Anna Korhonen, 2013. *A Tensor-based
        Factorization Model of Semantic Compositionality.* NAACL-HLT.

        Examples
        --------
        A small version, whose factors read as topics:

        >>> from sktensorcomp import SVOVectorizer, top_factor_pairs
        >>> from sktensorcomp.datasets import load_wikipedia
        >>> corpus = load_wikipedia().limit(nouns=1_000, verbs=100, contexts=500)
        >>> model = SVOVectorizer.van_de_cruys_2013(corpus, n_components=20).fit()
        >>> (pair,) = top_factor_pairs(model, "team win game", k=1, n_words=5)
        >>> sorted(pair.object_words)
        ['final', 'match', 'tournament', 'win', 'winner']
        """
        return cls(
            corpus,
            words=_presets.words_2013(n_components),
            verbs=TuckerCoreBuilder(),
            composition="relational",
        ).set_params(**params)

    @classmethod
    def polajnar_2014(
        cls, corpus: Corpus | None = None, n_components: int = 300, **params: Any
    ) -> Self:
        """Make the 2014 paper's model: tTest and SVD, *reg* and ``frobenius_add``.

        Parameters
        ----------
        corpus : Corpus, default=None
            None is the bundled one.
        n_components : int, default=300
            The length of the noun vectors; at most the number of contexts.
        **params : dict
            Any other parameters of the class.

        Returns
        -------
        SVOVectorizer

        References
        ----------
        - Tamara Polajnar, Laura Rimell and Stephen Clark, 2014. *Using Sentence
          Plausibility to Learn the Semantics of Transitive Verbs.* NIPS Workshop on
          Learning Semantics.
        - The noun vectors: Tamara Polajnar and Stephen Clark, 2014. *Improving
          Distributional Semantic Vectors through Context Selection and Normalisation.*
          EACL.

        Examples
        --------
        >>> from sktensorcomp import Corpus, SVOVectorizer
        >>> corpus = Corpus.from_tables(triples=[
        ...     ("chef", "cut", "onion", 9), ("chef", "fry", "onion", 4),
        ...     ("senator", "cut", "tax", 6), ("senator", "raise", "tax", 2),
        ... ])
        >>> model = SVOVectorizer.polajnar_2014(corpus, n_components=4).fit()
        >>> onion, tax = model.score_samples(
        ...     [("chef", "cut", "onion"), ("chef", "cut", "tax")]
        ... )
        >>> bool(onion > tax)
        True
        """
        if isinstance(corpus, Corpus):
            n_components = min(n_components, corpus.contexts.n_columns)
        return cls(
            corpus,
            words=_presets.words_2014(n_components),
            verbs=LogisticVerbMatrix(),
            composition="frobenius_add",
        ).set_params(**params)

    def fit(
        self, X: Any = None, y: Any = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Learn from the corpus; and with ``adapt``, from the assertions in ``X``.

        Parameters
        ----------
        X : phrases, default=None
            Without ``adapt``, they are only checked.
        y : None
            Ignored, so ``adapt`` also learns rows that are labelled false.
        sample_weight : array-like of shape (n_phrases,), default=None
            With ``adapt``, multiplies any counts in ``X``. Zero leaves a row out.

        Returns
        -------
        self
        """
        check_option(self.handle_unknown, "handle_unknown", _UNKNOWN_POLICIES)
        if X is None and self.adapt:
            raise ValueError("With adapt, fit learns from X. Give it your triples.")
        if is_lazy := is_dask_dataframe(X):
            X = X.compute() if self.adapt else X.head(0)  # which has the columns
        if self.adapt:
            phrases: Any = as_phrases(X, needs_counts=True)
        else:  # checking would use an iterator up
            is_checked = not (is_lazy or isinstance(X, Iterator | None))
            phrases = as_phrases(X) if is_checked else None
        with use_store(None if self.memory is None else False):
            corpus = self._corpus()
        if phrases is not None:
            check_lengths(phrases, corpus.contexts)
            check_verb_column(X, corpus.contexts, self.language)
        names = ["words", "verbs", *["adapt"] * bool(self.adapt), "composition"]
        steps = {name: self._configured(name) for name in names}
        lookup = WordLookup(
            corpus.contexts,
            language=self.language,
            function_words=self.function_words,
            handle_unknown="subword" if self.handle_unknown == "subword" else "mean",
            encoder=self.encoder,
        )
        with use_store(self.memory):
            sample = self._fit_on_corpus(corpus, lookup, steps["words"], steps["verbs"])
        pipeline = Pipeline([("lookup", lookup), *steps.items()])
        if adapter := steps.get("adapt"):
            adapter.fit(_read(pipeline.steps[:-2], phrases), None, sample_weight)
            sample = adapter.transform(sample)
        with use_store(self.memory):
            self._fit_composition(steps["composition"], sample)
        self.pipeline_ = pipeline
        self._note_columns(X)
        return self

    def fit_transform(self, X: Any, y: Any = None, **params: Any) -> np.ndarray:
        """Do :meth:`fit`, then :meth:`transform`."""
        X = list(X) if isinstance(X, Iterator) else X
        return self.fit(X, y, **params).transform(X)

    @available_if(_adapts)
    def partial_fit(
        self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Learn more triples, and keep the earlier ones. It needs ``adapt``.

        Parameters
        ----------
        X, y, sample_weight
            As for :meth:`fit`, which the first call is.

        Returns
        -------
        self
        """
        if not hasattr(self, "pipeline_"):
            return self.fit(X, y, sample_weight)
        phrases = as_phrases(X, self, needs_counts=True)
        phrases = _read(self.pipeline_.steps[:-2], phrases)
        adapter = self._adapter().set_params(**self._configured("adapt").get_params())
        adapter.partial_fit(phrases, None, sample_weight)
        return self

    @available_if(_adapts)
    def score(
        self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return the filtered mean reciprocal rank of held-out triples, with ``adapt``.

        Parameters
        ----------
        X, y, sample_weight
            As for :meth:`GraphAdapter.score`.

        Returns
        -------
        float
        """
        phrases = _check_phrases(self, X)  # and that the model is fitted
        phrases = _read(self.pipeline_.steps[:-2], phrases)
        return self._adapter().score(phrases, None, sample_weight)

    def transform(self, X: Any) -> np.ndarray:
        """Compose each phrase.

        Parameters
        ----------
        X : phrases
            Tuples, a string array or a frame of subject, verb and object. Under
            joblib's Dask backend, 1,000 rows or more are shared among the workers.

        Returns
        -------
        ndarray of shape (n_phrases, n_features)
            For a Dask DataFrame, a lazy one with the same index and partitions.
        """
        if is_dask_dataframe(X):
            return self._on_partitions(_features, X, self.get_feature_names_out())
        return self._run(_features, _check_phrases(self, X))

    def score_samples(self, X: Any) -> np.ndarray:
        """Return how plausible each phrase is, by the verb step and with no labels.

        Parameters
        ----------
        X : phrases
            As for :meth:`transform`. Either argument may be ``ABSENT``.

        Returns
        -------
        ndarray of shape (n_phrases,)
            Higher for likelier phrases, and comparable across verbs. A denial scores
            minus what its assertion does. The composition plays no part. With
            ``adapt``, they are log odds against corrupted triples. For a Dask
            DataFrame, they are a lazy series.

        See Also
        --------
        complete_phrase : The words that make a phrase most plausible.

        Examples
        --------
        >>> from sktensorcomp import SVOVectorizer
        >>> phrases = [("chef", "cut", "onion"), ("onion", "cut", "chef")]
        >>> SVOVectorizer().fit().score_samples(phrases).round()
        array([11.,  2.])
        """
        if is_dask_dataframe(X):
            return self._on_partitions(_scores, X, None)
        return self._run(_scores, _check_phrases(self, X))

    def get_feature_names_out(
        self, input_features: ArrayLike | None = None
    ) -> np.ndarray:
        """Return the composition's feature names, or else number its features."""
        check_fitted(self, "pipeline_")
        with suppress(AttributeError):  # it, or a part of it, has no names
            return self.pipeline_[-1].get_feature_names_out()
        view = view_of(self.pipeline_)
        return feature_names({"composition": view.compose(view.read([SLOTS]))[0].shape})

    def _run(self, method: _Method, phrases: Phrases) -> np.ndarray:
        # Any other composition may need all the rows at once.
        is_by_row = type(self.pipeline_.steps[-1][1]) is SVOComposer
        is_large = len(phrases) >= _MIN_ROWS_FOR_DASK and self.n_jobs != 1
        if is_by_row and is_large and outer_client():
            return map_rows(method, self._without_corpus(), phrases)
        return method(self, phrases)

    def _on_partitions(self, method: _Method, X: Any, names: Any) -> Any:
        check_fitted(self, "pipeline_")
        view = view_of(self.pipeline_)
        dtype = float if names is None else view.compose(view.read([SLOTS])).dtype
        run = partial(_checked, method)
        return map_partitions(run, self._without_corpus(), X, names, dtype)

    def _without_corpus(self) -> Self:
        """Copy what a worker needs."""
        model = copy(self)
        model.corpus = None
        return model

    def _adapter(self) -> GraphAdapter:
        if "adapt" not in self.pipeline_.named_steps:
            raise NotFittedError("This model was fitted without adapt. Call fit again.")
        return self.pipeline_["adapt"]

    def _step(self, name: str) -> Any:
        step, is_pretrained = getattr(self, name), self._is_pretrained()
        if name == "adapt":
            return GraphAdapter() if step is True or step is np.True_ else step
        if name == "composition" and step is None:
            step = "add" if self.verbs == "passthrough" else "facts"
        if name == "composition" and isinstance(step, str):
            return SVOComposer(step)
        if step is not None:
            return step
        if name == "words":
            return "passthrough" if is_pretrained else _presets.words_for(self.corpus)
        needs = set()
        for part in formulas_in(self._step("composition")):
            with suppress(ValueError):  # fit names a method that does not exist
                needs.add(part.verb_as if isinstance(part, BaseComposition) else None)
        if needs == {"vector"}:
            return "passthrough"
        if "matrix" in needs:
            return TuckerCoreBuilder()
        is_shipped = is_pretrained and self._step("words") == "passthrough"
        return _presets.PretrainedVerbs() if is_shipped else RoleVectorBuilder()

    def _learned_step(self, name: str) -> Any:
        if name == "words" and self.corpus is None and self.words is None:
            return _presets.words_for(None)
        is_shipped = name == "verbs" and self.verbs is None and self._is_pretrained()
        return RoleVectorBuilder() if is_shipped else None

    def _is_pretrained(self) -> bool:
        """Tell whether the model starts from the pretrained word vectors."""
        if self.corpus is None:
            return self.words is None
        return isinstance(self.corpus, str) and self.corpus == _PRETRAINED

    def _corpus(self) -> Corpus:
        if self._is_pretrained():
            if isinstance(self._step("verbs"), StoredVerbs | str):  # needs no counts
                return _presets.load_pretrained()[0]
            return _presets.pretrained_words_with_counts()
        corpus = load_wikipedia() if self.corpus is None else self.corpus
        if not isinstance(corpus, Corpus):
            raise TypeError(
                f"corpus must be a Corpus, got {type(corpus).__name__}. Make one with "
                "Corpus.from_tables, Corpus.load or count_corpus."
            )
        return corpus

    def _configured(self, name: str) -> Any:
        """Clone a step, and hand this vectorizer's settings down to it."""
        step = self._step(name)
        if name == "adapt" and not isinstance(step, GraphAdapter):
            raise TypeError(
                f"adapt must be True, False or a GraphAdapter; got {step!r}."
            )
        if isinstance(step, str) and step == "passthrough":
            return step
        if not hasattr(step, "transform") or isinstance(step, type):
            raise TypeError(
                f"{name} must be a transformer instance or 'passthrough'; got "
                f"{step!r}. Wrap a function in FunctionTransformer."
            )
        step = OnWords(clone(step)) if name == "words" else clone(step)
        policy = "ignore" if self.handle_unknown == "subword" else self.handle_unknown
        for part in nested_estimators(step):
            params = part.get_params(deep=False)
            unset = [n for n in ("random_state", "n_jobs") if params.get(n, 0) is None]
            if isinstance(part, WordDistiller) and part.encoder is None:
                unset += ["encoder"]
            is_step = isinstance(part, BaseWordStep | BaseVerbStep | GraphAdapter)
            if self.verbose and is_step:
                unset += params.keys() & {"verbose"}
            part.set_params(**{n: getattr(self, n) for n in unset})
            # "error" is about the user's phrases, not about the corpus's.
            follows = isinstance(part, BaseVerbStep) and self.handle_unknown == "ignore"
            follows |= isinstance(part, BaseComposition)
            if follows and params.get("handle_unknown") == "warn":
                part.set_params(handle_unknown=policy)
        output_arrays(step)
        return step

    def _fit_on_corpus(
        self, corpus: Corpus, lookup: WordLookup, words: Any, verbs: Any
    ) -> Phrases:
        """Fit these steps, and return a sample of phrases that has passed them."""
        sample = corpus.counts.triples or corpus.counts.pairs
        if len(sample) == 0:
            raise ValueError(
                "The corpus has no triples. Count more text, or limit it less."
            )
        if len(sample) > _MAX_COMPOSITION_ROWS:
            rng = check_random_state(self.random_state)
            sample = sample[rng.randint(len(sample), size=_MAX_COMPOSITION_ROWS)]
        sample = lookup.fit_transform(sample)
        if words != "passthrough":
            sample = words.fit_transform(sample)
        table = sample.word_table

        def fit_verbs(step: Any) -> None:
            clauses = lookup.transform(corpus.counts.clauses)
            step.fit(replace(clauses, table=table), None)

        def inputs() -> tuple[Any, ...]:  # listing and reading the clauses is slow
            return table.fingerprint, corpus.counts.fingerprint, sample.grammar

        if isinstance(verbs, StoredVerbs):
            sample = verbs.fit_transform(sample)
        elif verbs != "passthrough":
            cached_fit(verbs, inputs, fit_verbs)
            sample = verbs.transform(sample)
        return sample

    def _fit_composition(self, composition: Any, sample: Phrases) -> None:
        is_known = np.all([sample.ids(slot) != UNKNOWN_ID for slot in SLOTS], axis=0)
        composition.fit(sample[is_known] if is_known.any() else sample, None)
        if sample.verb_model and sample.verb_model.is_rank_one:
            self._check_rank_one_suffices(formulas_in(composition), sample[:1])

    def _check_rank_one_suffices(self, formulas: list[Any], phrase: Phrases) -> None:
        if any(_needs_matrices(formula, phrase) for formula in formulas):
            message = (
                "The composition applies verb matrices, but these have rank one, so an "
                "argument may only scale the result. Pass verbs=TuckerCoreBuilder()."
            )
            if not isinstance(self.verbs, RoleVectorBuilder):  # which the user chose
                raise ValueError(message)
            warnings.warn(message, UserWarning, stacklevel=4)


def _features(model: SVOVectorizer, phrases: Phrases) -> np.ndarray:
    *readers, (_, composition) = model.pipeline_.steps
    if type(composition) is SVOComposer:
        return features_of(composition, phrases, partial(_read, readers))
    # Any other may not report unknown words.
    phrases = view_of(model).report(_read(readers, phrases))
    return silenced(composition).transform(phrases)


def _scores(model: SVOVectorizer, phrases: Phrases) -> np.ndarray:
    *readers, (_, last) = model.pipeline_.steps
    if type(last) is not SVOComposer:
        return view_of(model).plausibility(phrases)
    n_jobs = getattr(readers[-1][1], "n_jobs", model.n_jobs)
    return plausibilities(phrases, last.handle_unknown, n_jobs, partial(_read, readers))


def _checked(method: _Method, model: SVOVectorizer, X: Any) -> np.ndarray:
    return method(model, _check_phrases(model, X))


def _check_phrases(model: SVOVectorizer, X: Any) -> Phrases:
    check_fitted(model, "pipeline_")
    phrases = as_phrases(X, model)
    check_lengths(phrases, model.pipeline_.steps[0][1].table_)  # before any chunk
    return phrases


def _read(steps: list[tuple[str, Any]], phrases: Any) -> Phrases:
    for _, step in steps:  # Pipeline takes twice as long
        phrases = phrases if step == "passthrough" else step.transform(phrases)
    return phrases


def _needs_matrices(formula: Any, phrase: Phrases) -> bool:
    """Ask a composition; try any other transformer, which has no way to declare it."""
    if isinstance(formula, BaseComposition):
        return formula.verb_as == "matrix"
    probe, slots = copy(phrase), list[str]()
    vars(probe)["apply_verb"] = slots.append
    with suppress(Exception):  # any real fault is for transform to show
        formula.transform(probe)
    return bool(slots)
