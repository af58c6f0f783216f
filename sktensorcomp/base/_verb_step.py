"""The step that learns a verb model, and hands it to the phrases."""

from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags, get_tags

from .._compat import upgraded_verb_step
from .._utils import (
    check_fitted,
    check_weights,
    fingerprint,
    lasting_key,
    learned_by,
    leave_to_holder,
    on_disk,
)
from ..core import (
    ABSENT_ID,
    ARGUMENTS,
    Phrases,
    VerbMatrices,
    VerbModel,
    Vocabulary,
    WordTable,
    add_up,
    as_evidence,
    as_phrases,
    check_handle_unknown,
    check_matrices_fit,
    contents_of,
    report_unknown,
    reported_plausibilities,
    unknown_heads,
    used_words,
    with_model_verbs,
    with_usage,
    word_table,
)
from ._mixins import GivesPhrases

_MISSING = ("nan", "inf", "-inf", "none", "<na>", "nat")


class BaseVerbStep(GivesPhrases):
    """Base of the steps that learn what verbs do to their arguments.

    A subclass writes :meth:`learn`. A corpus remembers seeded fits by their parameters.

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

    learns_from = "triples"
    # Weights that are routed to a later classifier need no word about this step.
    __metadata_request__fit: ClassVar = {"sample_weight": False}
    handle_unknown = "warn"  # for a subclass that does not take it
    _learns_in_parts = False  # which processes that wait for the fit can take on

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
        counts = phrases.counts * check_weights(sample_weight, len(phrases))
        labelled = get_tags(self).target_tags.required
        labels = self._check_labels(y, len(phrases)) if labelled else None
        phrases = as_evidence(replace(phrases, counts=counts), table.verbs)
        phrases, usable = self._usable(phrases, table)
        del counts  # the peak of memory comes next
        if labels is not None:
            return self._learn(phrases, labels[usable])
        phrases = add_up(phrases)
        if (key := lasting_key(self, "handle_unknown")) is None:
            return self._learn(phrases)
        key = "phrases", key, table.content_key, fingerprint(*contents_of(phrases))
        earlier = learned_by(self)

        def learn() -> dict[str, Any]:
            for name in earlier:  # which must not reach the cache
                delattr(self, name)
            try:
                return learned_by(self._learn(phrases))
            finally:
                self.__dict__.update(earlier)

        shared = table.nouns, table.noun_rows
        self.__dict__.update(
            on_disk(key, learn, shared, may_help=self._learns_in_parts)
        )
        return self

    def transform(self, X: Any) -> Phrases:
        """Return the phrases, which come from the word steps, with the verb model."""
        check_fitted(self, "model_")
        (phrases, table), model = self._check_phrases(X), self.model_
        same_nouns = table.nouns is self._nouns or table.nouns == self._nouns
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
        return reported_plausibilities(self.transform(X), self.handle_unknown)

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

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(upgraded_verb_step(state))

    def _learn(self, phrases: Phrases, labels: np.ndarray | None = None) -> Self:
        if not self._learns_in_parts:
            leave_to_holder()
        model = self.learn(phrases, labels)
        self._keep(model, word_table(phrases))
        self.model_ = with_usage(model, phrases)
        return self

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
        phrases, name = as_phrases(X), type(self).__name__
        table = word_table(phrases, name)
        if phrases.verb_model is not None:
            raise ValueError(
                f"{name} comes after another verb step. Keep one, or join two "
                "pipelines with a FeatureUnion."
            )
        return phrases, table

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
        """The only verbs that can be learned, if there are such."""
        return None

    def _usable(self, phrases: Phrases, table: WordTable) -> tuple[Phrases, np.ndarray]:
        """The counted, known rows, in the table's nouns, and their mask."""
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
        return replace(known[usable], reported=True), usable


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
