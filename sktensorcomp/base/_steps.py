"""The base classes of verb steps and compositions, and the path that runs phrases."""

import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple, Self

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from sklearn.utils import Tags, get_tags

from .._utils import (
    COMPILED_ROWS,
    cached_fit,
    check_fits_in_memory,
    check_number,
    check_option,
    in_batches,
    rescaled_rows,
    unit_rows,
)
from ..core import (
    ABSENT_ID,
    ARGUMENTS,
    SLOTS,
    Phrases,
    Vocabulary,
    WordTable,
    add_up,
    used_words,
)
from ..reading import (
    GivesPhrases,
    TakesPhrases,
    Tally,
    as_phrases,
    as_training_rows,
    check_fitted,
    check_handle_unknown,
    is_reported,
    report_unknown,
    unknown_heads,
    unknown_words,
    with_model_verbs,
)
from ._held_out import held_out_accuracy, note_training
from ._verb_model import VerbMatrices, VerbModel, check_matrices_fit, with_usage
from ._word_step import Wrapped, feature_names

Read = Callable[[Phrases], Phrases] | None
Fill = Callable[[np.ndarray, Phrases], None]

_MISSING = ("nan", "inf", "-inf", "none", "<na>", "nat")
_STRINGS_PER_CHUNK = 12_000  # whose readings and vectors are in memory at once
_STRINGS_PER_BATCH = 750  # or words, whose vectors one task computes
_VALUES_PER_BATCH = 3 * 2**19  # few enough for the cache, and enough to free the GIL
_MANY_PHRASES = 30_000  # in a chunk repay the time and memory that numba takes to load


class BaseVerbStep(GivesPhrases):
    """Base of the steps that learn what verbs do to their arguments.

    A subclass writes :meth:`learn`. Seeded fits are cached by their parameters.

    Parameters
    ----------
    handle_unknown : {"warn", "ignore", "error"}, default="warn"
        What to do about phrases that ``fit`` leaves out for an unknown word.

    Attributes
    ----------
    learns_from : {"triples", "pairs"}
        With "pairs", a subclass also gets the phrases that have one ``ABSENT``.
    model_ : VerbModel
        What ``learn`` returned, with arrays added that ``score_samples`` needs.
    verbs_ : ndarray of shape (n_verbs,)
        Its verbs.
    verb_matrices_ : ndarray of shape (n_verbs, K, K)
        Their matrices, subject factors by object factors; computed on request.

    Examples
    --------
    >>> from sktensorcomp.base import BaseVerbStep, VerbMatrices, check_step
    >>> class OuterSums(BaseVerbStep):
    ...     def learn(self, phrases, y=None):
    ...         verbs = phrases.by_verb()
    ...         pairs = [map(P.vectors, ("subject", "object")) for P in verbs.values()]
    ...         return VerbMatrices(verbs, [S.T @ O for S, O in pairs])
    >>> check_step(OuterSums())
    """

    model_: VerbModel
    learns_from = "triples"
    # So that routing weights to a later classifier needs no request here.
    __metadata_request__fit: ClassVar = {"sample_weight": False}
    # For a subclass that does not take them.
    handle_unknown = "warn"
    n_jobs: int | None = None

    def __init__(self, *, handle_unknown: str = "warn") -> None:
        self.handle_unknown = handle_unknown

    def learn(self, phrases: Phrases, y: Any = None) -> VerbModel:
        """Return the verbs' model.

        Parameters
        ----------
        phrases : Phrases
            Distinct phrases of known words, with their total counts, sorted by verb.
            ``phrases.ids("verb", phrases.verbs)`` numbers the verbs from 0.
        y : ndarray, default=None
            If the step's tags require labels, one for each phrase. The phrases are then
            neither merged nor sorted.
        """
        raise NotImplementedError(f"{type(self).__name__} must define learn.")

    def fit(
        self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Learn from the phrases whose words are known.

        Parameters
        ----------
        X : Phrases
            From the word steps.
        y : array-like, default=None
            Ignored, except by a step such as ``LogisticVerbMatrix("labels")``.
        sample_weight : array-like of shape (n_phrases,), default=None
            Multiplies the counts.

        Returns
        -------
        self
        """
        check_handle_unknown(self.handle_unknown)
        phrases, table = self._check_phrases(X)
        phrases = phrases.weighted(sample_weight)
        labelled = get_tags(self).target_tags.required
        labels = self._check_labels(y, len(phrases)) if labelled else None
        phrases = as_training_rows(phrases, table.verbs)
        phrases, usable = self._usable(phrases, table)
        if labels is not None:
            self._learn(phrases, labels[usable])
        else:
            phrases = add_up(phrases)
            cached_fit(
                self,
                lambda: (table.fingerprint, phrases.fingerprint, phrases.grammar),
                lambda step: step._learn(phrases),
            )
        return self

    def transform(self, X: Any) -> Phrases:
        """Return the phrases, which come from the word steps, with the verb model."""
        check_fitted(self, "model_")
        (phrases, table), model = self._check_phrases(X), self.model_
        same_nouns = table.nouns.digest == self._nouns.digest
        if table.n_columns != model.n_components or not (
            same_nouns or model.noun_space(table) is table.noun_rows
        ):
            raise ValueError(
                f"{type(self).__name__} was fitted on other words than those of "
                f"{table!r}. Refit it after the word steps."
            )
        return replace(with_model_verbs(phrases, model.verbs), verb_model=model)

    def score_samples(self, X: Any) -> np.ndarray:
        """Return how plausible each phrase is, as the composition after it would."""
        return plausibilities(self.transform(X), self.handle_unknown, self.n_jobs)

    def __getattr__(self, name: str) -> Any:
        # Not a property: a notebook's repr reads those, and this one may be huge.
        if name != "verb_matrices_" or "model_" not in vars(self):
            raise AttributeError(
                f"{type(self).__name__!r} object has no attribute {name!r}"
            )
        if self.model_.kind == VerbMatrices.kind:  # which holds just that array
            return self.model_.arrays["matrices"]
        n_verbs, first = len(self.verbs_), self.model_.matrix(0)
        check_matrices_fit((n_verbs, *first.shape), first.dtype)
        each = map(self.model_.matrix, range(n_verbs))
        return np.fromiter(each, (first.dtype, first.shape), n_verbs)

    def _learn(self, phrases: Phrases, labels: np.ndarray | None = None) -> None:
        self._keep(self.learn(phrases, labels), phrases.word_table)
        self.model_ = with_usage(self.model_, phrases)

    def _keep(self, model: VerbModel, table: WordTable) -> Self:
        if not isinstance(model, VerbModel):
            raise TypeError(
                f"{type(self).__name__} gave a {type(model).__name__}, not a "
                "VerbModel. Wrap matrices as VerbMatrices(verbs, matrices)."
            )
        model.check(table)
        self.model_, self._nouns = model, table.nouns
        self.verbs_ = np.array(model.verbs, dtype=object)
        return self

    def _check_phrases(self, X: Any) -> tuple[Phrases, WordTable]:
        phrases, name = as_phrases(X).before_any_graph(self), type(self).__name__
        if phrases.verb_model is not None:
            raise ValueError(
                f"{name} comes after another verb step. Keep one, or join two "
                "pipelines with a FeatureUnion."
            )
        return phrases, phrases.word_table

    def _check_labels(self, y: Any, n_phrases: int) -> np.ndarray:
        if y is None or len(y) != n_phrases:
            raise ValueError(
                f"{self!r} needs y, with a label for each of the {n_phrases} phrases. "
                "Pass it, or use a step that needs no labels."
            )
        if (labels := np.asarray(y)).dtype.kind in "biu":  # so none can be missing
            return labels
        # As objects, since NumPy would spell out a NaN that stands among strings.
        for row, label in enumerate(np.asarray(y, dtype=object).ravel().tolist()):
            if not isinstance(label, str) and str(label).lower() in _MISSING:
                raise ValueError(
                    f"The label in row {row} is {label!r}: y may hold no NaN or other "
                    "missing value. Label that phrase or drop it."
                )
        return labels

    def _known_verbs(self, table: WordTable) -> Vocabulary | None:
        """Return the only verbs that can be learned, or None for any."""
        return None

    def _usable(self, phrases: Phrases, table: WordTable) -> tuple[Phrases, np.ndarray]:
        """Return the counted, known rows, in the table's nouns, and their mask."""
        ids = {slot: phrases.ids(slot) for slot in ARGUMENTS}
        ids["verb"] = phrases.ids("verb", self._known_verbs(table) or phrases.verbs)
        report_unknown(
            unknown_heads(phrases, ids),
            self.handle_unknown,
            f"Their {self.learns_from} are left out of the fit",
        )
        enough = np.any if self.learns_from == "pairs" else np.all
        usable = enough([ids[slot] >= 0 for slot in ARGUMENTS], axis=0)
        usable &= (ids["verb"] >= 0) & (phrases.counts > 0)
        if not usable.any():
            raise ValueError(
                f"{type(self).__name__} has no triple to learn from: each has an "
                "unknown or ABSENT word, or a count of zero. Fit it on complete "
                "phrases whose words are in the table."
            )
        verbs = used_words(phrases.verbs, phrases.codes["verb"][usable])
        codes = {slot: np.maximum(ids[slot], ABSENT_ID) for slot in ARGUMENTS}
        codes["verb"] = phrases.ids("verb", verbs)
        known = Phrases(table.nouns, verbs, codes, phrases.counts, table=table)
        return replace(known, **phrases.grammar)[usable], usable


class StoredVerbs(BaseVerbStep):
    """The verb step for a model that is ready, as in a loaded pipeline.

    Parameters
    ----------
    model : VerbModel
        Fitting keeps it, whatever the phrases.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sktensorcomp import SVOComposer, WordLookup, WordTable
    >>> from sktensorcomp.base import StoredVerbs, VerbMatrices
    >>> table = WordTable.from_vectors({"cat": [1, 0], "rat": [0, 1]})
    >>> verbs = StoredVerbs(VerbMatrices(["chase"], [[[0.0, 1.0], [0.0, 0.0]]]))
    >>> model = make_pipeline(WordLookup(table), verbs, SVOComposer("verb_object"))
    >>> model.fit_transform([("cat", "chase", "rat")])  # a rat's chaser is a cat
    array([[1., 0.]], dtype=float32)
    """

    def __init__(self, model: VerbModel) -> None:
        self.model = model

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Check that the model suits the words of ``X``."""
        return self._keep(self.model, self._check_phrases(X)[1])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


class Block(NamedTuple):
    """A run of features, as :meth:`BaseComposition.blocks` describes it.

    Attributes
    ----------
    shape : tuple of int
        Its shape for one phrase. Two axes are the subject's and the object's.
    weight : float or None
        Its default weight.
    loadings : dict
        For the subject, the object or both: every noun's row on the block's axes, by
        which an explanation names a feature; or a label for the block as a whole.
    rescaled : bool
        Whether a weight is the length that its rows get, and not only a factor.

    Examples
    --------
    >>> from sktensorcomp.base import BaseComposition, Block, check_step
    >>> class Nouns(BaseComposition):
    ...     def compose(self, P):
    ...         return {"who": P.vectors("subject"), "what": P.vectors("object")}
    ...     def blocks(self, P):
    ...         shape = (P.table.n_columns,)
    ...         return {"who": Block(shape, 0.5, {}), "what": Block(shape, 1.0, {})}
    >>> check_step(Nouns())
    """

    shape: tuple[int, ...]
    weight: float | None
    loadings: Mapping[str, Any]
    rescaled: bool = True


class BaseComposition(TakesPhrases, Wrapped, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Base of the steps that turn phrases into features.

    A subclass writes :meth:`compose`. It gets the parameters below, feature names,
    ``set_output``, batches in threads, and a score on held-out triples. One that
    learns does so in ``fit``, before it calls this class's, which composes a phrase.

    Parameters
    ----------
    block_weights : dict of str to float, default=None
        Weights by block name. A weighted block's rows are scaled to that length; a
        one-dimensional block is multiplied by it.
    normalize, handle_unknown, random_state, n_jobs : optional
        As in :class:`~sktensorcomp.SVOComposer`.

    Attributes
    ----------
    slots : tuple of str
        The slots that a subclass reads. Unknown words in others are not reported.
    verb_as : {"matrix", "roles", "vector"}
        What a subclass needs for a verb. :class:`~sktensorcomp.SVOVectorizer`'s default
        verb step follows it: ``TuckerCoreBuilder``, ``RoleVectorBuilder`` or none.
    n_components_ : int
        K, the length of the word vectors.
    blocks_, block_weights_ : dict
        By name, the shape of each run of features, and its weight if it has one.

    Examples
    --------
    >>> from sktensorcomp.base import BaseComposition, check_step
    >>> class Predictions(BaseComposition):
    ...     def compose(self, P):
    ...         return {"who": P.apply_verb("object"), "what": P.apply_verb("subject")}
    >>> check_step(Predictions(block_weights={"who": 0.5, "what": 1}))
    """

    slots: Any = SLOTS
    verb_as: Any = "matrix"
    # For a subclass that does not take them.
    block_weights: Mapping[str, float] | None = None
    normalize, handle_unknown = True, "warn"
    random_state: Any = 0
    n_jobs: int | None = None

    def __init__(
        self,
        *,
        block_weights: Mapping[str, float] | None = None,
        normalize: bool = True,
        handle_unknown: str = "warn",
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.block_weights = block_weights
        self.normalize = normalize
        self.handle_unknown = handle_unknown
        self.random_state = random_state
        self.n_jobs = n_jobs

    def compose(self, phrases: Phrases) -> np.ndarray | Mapping[str, np.ndarray]:
        """Return an array with a row for each phrase, or several as named blocks.

        It is called on batches, from several threads, so a row may depend on no other.
        """
        raise NotImplementedError(f"{type(self).__name__} must define compose.")

    def blocks(self, phrases: Phrases) -> dict[str, Block]:
        """Describe what :meth:`compose` gives, by default from its first row."""
        parts = self.compose(phrases[:1])
        if not isinstance(parts, Mapping):
            parts = {type(self).__name__.lower(): parts}
        table = phrases.word_table
        return {n: word_block(n, np.shape(x)[1:], table) for n, x in parts.items()}

    def fit(self, X: Phrases, y: Any = None) -> Self:
        """Check the earlier steps, and note the training triples for :meth:`score`.

        Parameters
        ----------
        X : Phrases
            From the word and verb steps.
        y : None
            Ignored.

        Returns
        -------
        self
        """
        check_option(self.verb_as, "verb_as", ("matrix", "roles", "vector"))
        check_option(self.normalize, "normalize", (True, False))
        check_handle_unknown(self.handle_unknown)
        phrases = self._check_phrases(X)
        blocks = self.blocks(phrases)
        self.block_weights_ = weights_of(blocks, self._check_block_weights(blocks))
        self.blocks_ = {name: block.shape for name, block in blocks.items()}
        self._training = note_training(phrases)
        self.n_components_ = phrases.word_table.n_columns
        return self

    def transform(self, X: Phrases) -> Any:
        """Compose each phrase.

        Parameters
        ----------
        X : Phrases
            From the word and verb steps.

        Returns
        -------
        ndarray of shape (n_phrases, n_features)
            float32, or float64 if the word vectors are.
        """
        features = super().transform(X)
        if nw.dependencies.is_pandas_dataframe(features) and X.index is not None:
            features.index = X.index
        return features

    def fit_transform(self, X: Phrases, y: Any = None, **params: Any) -> Any:
        """Fit, then compose each phrase."""
        return self.fit(X, y, **params).transform(X)

    def score(
        self, X: Phrases, y: Any = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return how often a held-out triple scores higher than a corruption.

        A corruption swaps the subject or the object for a noun of like frequency,
        and is never an attested triple. The verb model's own ``score`` judges
        them, whatever the composition. Triples seen in ``fit`` are left out, so
        repeated rows do not leak. Ties and triples with unknown words score a half.
        After a :class:`~sktensorcomp.GraphAdapter`, this is that step's score instead.

        Parameters
        ----------
        X : Phrases
            Attested triples, weighted by their counts. Denials are left out.
        y : None
            Not used; labels get a warning.
        sample_weight : array-like of shape (n_phrases,), default=None
            Multiplies the counts.

        Returns
        -------
        float
            From 0 to 1; chance is 0.5.
        """
        phrases = self._check_fitted(X)
        if y is not None:
            warnings.warn(
                "y is not used: this is no accuracy on labels, but how often a triple "
                "beats a corruption of it. To score labels, end with a classifier.",
                UserWarning,
                stacklevel=2,
            )
        counts = phrases.weighted(sample_weight).counts
        weighted = replace(phrases, counts=counts * ~phrases.negated)
        if phrases.graph is not None:
            return phrases.graph.mean_reciprocal_rank(weighted)
        return held_out_accuracy(weighted, self._training, self.random_state)

    def score_samples(self, X: Phrases) -> np.ndarray:
        """Return how plausible each phrase is, by the verb step and with no labels.

        Parameters
        ----------
        X : Phrases
            From the word and verb steps. Either argument may be ``ABSENT``.

        Returns
        -------
        ndarray of shape (n_phrases,)
            Higher for likelier phrases, and comparable across verbs. A denial scores
            minus what its assertion does. The composition plays no part.
        """
        return plausibilities(self._check_fitted(X), self.handle_unknown, self.n_jobs)

    def get_feature_names_out(
        self, input_features: ArrayLike | None = None
    ) -> np.ndarray:
        """Return names such as ``add3``, or ``relational3_7`` for a pair of factors."""
        check_fitted(self, "blocks_")
        return feature_names(self.blocks_)

    def _transform(self, X: Phrases) -> np.ndarray:
        return features_of(self, self._check_fitted(X))

    def _finish(self, features: np.ndarray, phrases: Phrases) -> None:
        """Change the features of some phrases, in place."""

    def _check_block_weights(self, blocks: dict[str, Block]) -> Mapping[str, float]:
        given = {} if self.block_weights is None else self.block_weights
        if not isinstance(given, Mapping) or not given.keys() <= blocks.keys():
            raise ValueError(
                f"block_weights must map some of the blocks {', '.join(blocks)} to "
                f"numbers; got {given!r}."
            )
        for name, weight in given.items():
            check_number(weight, f"The weight of {name!r}", at_least=0)
        return given

    def _check_fitted(self, X: Any) -> Phrases:
        check_fitted(self, "n_components_")
        phrases = self._check_phrases(X)
        if (width := phrases.word_table.n_columns) != self.n_components_:
            raise ValueError(
                f"The words have {width} columns, but {type(self).__name__} was fitted "
                f"on {self.n_components_}. Refit it after the word steps."
            )
        return phrases

    def _check_phrases(self, X: Any) -> Phrases:
        phrases = as_phrases(X)
        table = phrases.word_table
        if self.verb_as == "vector" and "verb" in self.slots and not table.verbs:
            raise ValueError(
                f"{self!r} needs verb vectors, but the table has nouns only. Add rows "
                "for verbs, or use a verb step and the method 'relational'."
            )
        if self.verb_as != "vector" and phrases.verb_model is None:
            raise ValueError(
                f"{self!r} needs verb matrices. Put a verb step such as "
                "TuckerCoreBuilder() before it, or use a method that needs none, such "
                "as 'add'. A composition of your own says so by verb_as = 'vector'."
            )
        return phrases


def features_of(
    step: BaseComposition, phrases: Phrases, read: Read = None
) -> np.ndarray:
    """Compose phrases that have passed the earlier steps, or that ``read`` passes."""

    def start(first: Phrases) -> tuple[np.ndarray, int, Fill]:
        blocks, dtype = step.blocks(step._check_fitted(first)), first.word_table.dtype
        weights = weights_of(blocks, step.block_weights_)
        shape = len(phrases), sum(math.prod(block.shape) for block in blocks.values())
        out = empty_features(shape, dtype)

        def fill(rows: np.ndarray, batch: Phrases) -> None:
            features = np.empty((len(rows), shape[1]), dtype)
            _join(step.compose(batch), blocks, weights, features)
            step._finish(unit_rows(features) if step.normalize else features, batch)
            out[rows] = features

        return out, shape[1], fill

    return _map_chunks(phrases, read, start, step, step.handle_unknown, step.n_jobs)


def plausibilities(
    phrases: Phrases, handle_unknown: str, n_jobs: int | None = None, read: Read = None
) -> np.ndarray:
    """Score phrases by their verb model. A denial has the opposite sign."""

    def start(first: Phrases) -> tuple[np.ndarray, int, Fill]:
        model, out = first.graph or verb_model_of(first), np.empty(len(phrases))

        def fill(rows: np.ndarray, batch: Phrases) -> None:
            batch = batch if batch.graph else batch.without_false_agents()
            out[rows] = model.plausibility(batch) * np.where(batch.negated, -1, 1)

        return out, 4 * first.word_table.n_columns, fill

    return _map_chunks(phrases, read, start, None, handle_unknown, n_jobs)


def empty_features(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """Allocate an output, or refuse one that is too large for memory."""
    way_out = (
        "Transform fewer phrases at a time; give SVOVectorizer a Dask DataFrame; or "
        "run `sktensorcomp embed`, which streams to a file, or with --scheduler to "
        "Parquet on a cluster. Or use a method with fewer features, such as "
        "'frobenius_add'. PhraseSimilarity compares any number of pairs."
    )
    check_fits_in_memory(shape, dtype, "The features", way_out)
    return np.empty(shape, dtype)


def _map_chunks(
    phrases: Phrases,
    read: Read,
    start: Callable[[Phrases], tuple[np.ndarray, int, Fill]],
    composition: Any,
    handle_unknown: str,
    n_jobs: int | None,
) -> np.ndarray:
    """Fill an output by chunks of rows, each in batches; report unknown words once.

    ``start`` gives the output, the values that a row takes on the way, and the function
    that fills some rows.
    """
    phrases, n = replace(phrases, index=None), len(phrases)
    unknown, out = handle_unknown != "ignore" and Tally(), None
    # Scores need no vectors for each string, only for each word.
    limit = _STRINGS_PER_CHUNK * (3 if composition is None else 1)
    for rows in _chunks(phrases, limit) if read else [slice(0, n)]:
        chunk = phrases if rows == slice(0, n) else phrases[rows].with_own_strings()
        chunk = read(chunk) if read else chunk
        if out is None:
            out, width, fill = start(chunk)
        if unknown and is_reported(chunk, handle_unknown):
            unknown.add(unknown_words(chunk, read_ids(composition, chunk)))
        _fill_in_batches(fill, np.arange(rows.start, rows.stop), chunk, width, n_jobs)
    if unknown:
        unknown.report(handle_unknown)
    assert out is not None
    return out


def _chunks(phrases: Phrases, limit: int) -> Iterator[slice]:
    """Yield runs of rows that have at most so many distinct strings."""
    n, n_nouns = len(phrases), len(phrases.arguments.written)
    if n_nouns + len(phrases.predicates.written) <= limit:
        yield slice(0, n)
        return

    def n_strings(rows: slice) -> Any:
        s, v, o = (phrases.codes[slot][rows] for slot in SLOTS)
        return 1 + np.count_nonzero(np.diff(np.sort(np.hstack([s, o, v + n_nouns]))))

    yield slice(0, start := 1)  # which is enough to make the output, or to refuse it
    while start < n:
        size = limit // len(SLOTS) or 1
        while start + size < n:
            larger = size + size // 4 + 1
            if n_strings(slice(start, start + larger)) > limit:
                break
            size = larger
        yield slice(start, start := min(start + size, n))


def _fill_in_batches(
    fill: Fill, rows: np.ndarray, phrases: Phrases, width: int, n_jobs: int | None
) -> None:
    size = _VALUES_PER_BATCH // width or 1
    if len(phrases) < _MANY_PHRASES:
        size = min(size, COMPILED_ROWS) * 3 // 4 or 1
    if len(phrases) <= size:
        return fill(rows, phrases)
    verbs = phrases.codes["verb"] if phrases.verb_model is None else phrases.ids("verb")
    order = np.argsort(verbs, kind="stable")  # so that a batch has few verbs
    batches = [order[i : i + size] for i in range(0, len(order), size)]
    with in_batches(_STRINGS_PER_BATCH, n_jobs) as run:
        fill(rows[:1], phrases[:1])  # which computes what all the batches share
        run(lambda batch: fill(rows[batch], phrases[batch]), batches)


def _join(
    values: Any,
    blocks: Mapping[str, Block],
    weights: Mapping[str, float],
    out: np.ndarray,
) -> None:
    """Weight the blocks that a formula gave, and write them side by side."""
    n, stop = len(out), 0
    for name, block in blocks.items():
        X = np.asarray(values[name] if isinstance(values, Mapping) else values)
        if X.shape[:1] != (n,) or X.size != n * math.prod(block.shape):
            raise ValueError(
                f"The block {name!r} has shape {X.shape} for {n} phrases. Give each "
                "phrase a row of the same shape, in a dense array or a dict of them."
            )
        is_rescaled = name in weights and X.ndim > 1 and block.rescaled
        scale: Any = rescaled_rows if is_rescaled else np.multiply
        X = X.reshape(n, -1).astype(out.dtype, copy=False)
        scale(X, weights.get(name, 1), out[:, stop : (stop := stop + X.shape[1])])


def read_ids(composition: Any, phrases: Phrases) -> dict[str, np.ndarray]:
    """Return the ids in the slots that a transformer of phrases says it reads."""
    if getattr(composition, "verb_as", None) == "vector":
        phrases = replace(phrases, verb_model=None)
    return {slot: phrases.ids(slot) for slot in getattr(composition, "slots", SLOTS)}


def verb_model_of(phrases: Phrases) -> VerbModel:
    """Return the phrases' verb model, or say how to get one."""
    if phrases.verb_model is None:
        raise ValueError(
            "Plausibility needs a verb step outside any union, and this model has "
            "none. Add one, such as RoleVectorBuilder(), before the composition or as "
            "an SVOVectorizer's `verbs`; or chain the word steps with one branch."
        )
    return phrases.verb_model


def word_block(name: str, shape: tuple[int, ...], table: WordTable) -> Block:
    """Describe a block, whose axes are taken for the words' if they are as long."""
    on_word_axes = shape in ((table.n_columns,), (table.n_columns,) * 2)
    loadings = table.noun_rows if on_word_axes else f"<{name}>"
    return Block(shape or (1,), None, dict.fromkeys(ARGUMENTS, loadings))


def weights_of(
    blocks: Mapping[str, Block], chosen: Mapping[str, float]
) -> dict[str, float]:
    """Return the chosen weights, or else the blocks' own."""
    weights = {name: chosen.get(name, block.weight) for name, block in blocks.items()}
    return {name: float(w) for name, w in weights.items() if w is not None}
