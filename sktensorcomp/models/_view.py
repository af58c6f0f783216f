"""One view of any fitted model: reading phrases, composing them, and its verbs."""

from collections.abc import Iterator
from copy import copy
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils.validation import check_is_fitted

from .._utils import dense_floats, nested_estimators, overrides, unit_rows
from ..base import BaseComposition, BaseWordStep, plausibilities, read_ids
from ..compose import SVOComposer
from ..core import ABSENT_ID, SLOTS, Phrases, Vocabulary
from ..graphs import GraphAdapter
from ..reading import (
    GivesPhrases,
    as_phrases,
    is_reported,
    report_unknown,
    unknown_words,
)

# Where searches, PhraseSimilarity and the vectorizers keep the model they fitted.
_WRAPPER_ATTRIBUTES = ("best_estimator_", "featurizer_", "pipeline_")


class View(NamedTuple):
    """A model's steps, out of their pipelines and wrappers.

    They are called through ``transform``, so a user's own work like the built-in ones.
    """

    model: Any
    wrappers: list[Any]
    readers: list[Any]
    composition: Any
    later_steps: list[Any]

    def read(self, X: Any) -> Phrases:
        """Pass phrases through the word and verb steps."""
        phrases = as_phrases(X, self.model)
        for step in self.readers:
            phrases = step.transform(phrases)
        return phrases

    def report(self, phrases: Phrases, slots: Any = None) -> Phrases:
        """Report the unknown words in these slots, or in those that are composed."""
        policies = (getattr(part, "handle_unknown", "warn") for part in self.wrappers)
        outer = next((policy for policy in policies if policy != "warn"), "warn")
        by_policy: dict[str, list[Any]] = {}
        for part in formulas_in(self.composition):
            own = getattr(part, "handle_unknown", "warn")
            ids = read_ids(SimpleNamespace(slots=slots) if slots else part, phrases)
            by_policy.setdefault(outer if own == "warn" else own, []).append(ids)
        for policy, some in by_policy.items():
            if is_reported(phrases, policy):
                report_unknown(unknown_words(phrases, *some), policy)
        return phrases

    def ids(self, phrases: Phrases) -> dict[str, np.ndarray]:
        """Return each slot's ids as the composition sees them: absent if unread."""
        unread = dict.fromkeys(SLOTS, np.full(len(phrases), ABSENT_ID))
        return unread | read_ids(self.composition, phrases)

    def verbs(self, phrases: Phrases) -> Vocabulary:
        """Return the verbs that the composition knows."""
        as_vectors = getattr(self.composition, "verb_as", None) == "vector"
        return ((not as_vectors and phrases.verb_model) or phrases.word_table).verbs

    def composer(self, phrases: Phrases) -> Any:
        """Return the composition, or else the plainest one that the steps can feed."""
        if self.composition is not None:
            return self.composition
        method = "add"
        if phrases.verb_model is not None:
            method = "facts" if phrases.verb_model.is_rank_one else "relational"
        return SVOComposer(method).fit(phrases[:0])

    def compose(self, phrases: Phrases, *, unit: bool = False) -> np.ndarray:
        """Return a new dense array of features, and report no unknown word."""
        step = silenced(self.composer(phrases))
        if own := [each for each in self.wrappers if _overrides_transform(each)]:
            features = own[0].transform(phrases.written_rows())
        elif isinstance(step, BaseComposition) and not overrides(step, "transform"):
            step.normalize = step.normalize or unit  # before products can underflow
            return np.require(step.transform(phrases), requirements="W")
        else:
            features = step.transform(phrases)
        features = dense_floats(features).reshape(len(phrases), -1)
        return unit_rows(features) if unit else features

    def plausibility(self, X: Any) -> np.ndarray:
        """Read phrases, and say how plausible each is."""
        phrases = self.report(self.read(X), SLOTS)
        if isinstance(self.composition, BaseComposition):
            return silenced(self.composition).score_samples(phrases)
        return plausibilities(phrases, "ignore")


def view_of(model: Any) -> View:
    """Split a fitted model into the steps that read, compose and follow."""
    parts, steps = list(walk_model(model)), fitted_steps(model)
    if steps and hasattr(steps[0], "fit"):
        check_is_fitted(steps[0])
    if not starts_with_words(model):
        raise TypeError(
            f"A {type(model).__name__} with no word steps at its start has no words to "
            "look at. Pass a fitted SVOVectorizer, a whole pipeline of word and verb "
            "steps, or one branch of a union."
        )
    n = 1 + max(i for i, step in enumerate(steps) if _gives_phrases(step, i == 0))
    # A user's own step may pass phrases on too.
    n = next((i for i in range(n, len(steps)) if _holds_composition(steps[i])), n)
    later = steps[n:]
    composition = later.pop(0) if later and hasattr(later[0], "transform") else None
    return View(model, parts[: parts.index(steps[0])], steps[:n], composition, later)


def silenced(step: Any) -> Any:
    """Copy a composition, or a pipeline or union of them, to report no unknown word."""
    if isinstance(step, BaseComposition):
        step = copy(step)
        step.handle_unknown = "ignore"
    elif isinstance(step, Pipeline | FeatureUnion):
        step = copy(step)
        name = "steps" if isinstance(step, Pipeline) else "transformer_list"
        setattr(step, name, [(n, silenced(each)) for n, each in getattr(step, name)])
    return step


def plausibility_of(model: Any, X: Any) -> np.ndarray:
    """Call a model's ``score_samples``, also where its last step has no such method."""
    if hasattr(model, "score_samples"):
        return model.score_samples(X)
    return view_of(model).plausibility(X)


def adapts(model: Any) -> bool:
    """Tell whether a model's ``fit`` trains a ``GraphAdapter`` on its input."""
    parts = nested_estimators(model)
    return any(isinstance(p, GraphAdapter) or vars(p).get("adapt") for p in parts)


def known_words(
    phrases: Phrases, model: Any, *, every_slot: bool = False
) -> np.ndarray:
    """Tell which strings need no back-off in any model, by row and slot as written.

    A slot that the composition does not read counts as known, unless ``every_slot``.
    """
    steps = fitted_steps(model)
    if steps and isinstance(steps[0], FeatureUnion):
        branches = steps[0].transformer_list
        return np.all([known_words(phrases, branch) for _, branch in branches], axis=0)
    if not starts_with_words(model):
        return np.ones(phrases.shape, dtype=bool)
    view = view_of(model)
    phrases = view.read(phrases)
    ids = read_ids(None, phrases) if every_slot else view.ids(phrases)
    unknown = [unknown_words(phrases, {slot: ids[slot]}).rows for slot in SLOTS]
    known, swapped = ~np.stack(unknown, axis=1), phrases.flags("swapped")
    known[swapped] = known[swapped, ::-1]
    return known


def formulas_in(transformer: Any) -> list[Any]:
    """List what makes features of the phrases in a transformer, pipeline or union."""
    if isinstance(transformer, FeatureUnion):
        branches = [b for _, b in transformer.transformer_list if b != "drop"]
        return [part for branch in branches for part in formulas_in(branch)]
    if isinstance(transformer, Pipeline):
        steps = [step for _, step in transformer.steps]
        return formulas_in(next(filter(_holds_composition, steps), steps[0]))
    return [transformer]


def unwrapped(model: Any) -> Any:
    """Return what a search chose or a ``FrozenEstimator`` holds."""
    if isinstance(model, FrozenEstimator):
        return unwrapped(model.estimator)
    is_search = hasattr(model, "best_estimator_")
    return unwrapped(model.best_estimator_) if is_search else model


def fitted_steps(model: Any) -> list[Any]:
    """List the steps of a model, in order."""
    return [part for part in walk_model(model) if _contents(part) is None]


def starts_with_words(model: Any) -> bool:
    """Tell whether a fitted model can be viewed."""
    return any(_gives_phrases(step, True) for step in fitted_steps(model)[:1])


def walk_model(model: Any) -> Iterator[Any]:
    """Yield a model, then everything inside it."""
    if model is not None and not isinstance(model, str):  # "passthrough"
        yield model
        for part in _contents(model) or ():
            yield from walk_model(part)


def _contents(model: Any) -> list[Any] | None:
    if isinstance(model, FrozenEstimator):
        return [model.estimator]
    if isinstance(model, Pipeline):
        return [step for _, step in model.steps]
    found = [getattr(model, n) for n in _WRAPPER_ATTRIBUTES if hasattr(model, n)]
    if not found and _takes_text(model):  # it may hold a featurizer that came fitted
        found = [model.featurizer] if model.__sklearn_is_fitted__() else []
    return found[:1] or None


def _takes_text(model: Any) -> bool:
    """Detect a ``TextVectorizer``, which is defined on top of this module."""
    return hasattr(model, "nlp") and hasattr(model, "featurizer")


def _holds_composition(step: Any) -> bool:
    return any(isinstance(part, BaseComposition) for part in nested_estimators(step))


def _gives_phrases(step: Any, is_first: bool) -> bool:
    # A later word step that was fitted on a matrix works on features instead.
    if isinstance(step, BaseWordStep):
        return is_first or hasattr(step, "table_")
    return isinstance(step, GivesPhrases)


def _overrides_transform(wrapper: Any) -> bool:
    is_own = overrides(wrapper, "transform") and hasattr(wrapper, "transform")
    return is_own and not _takes_text(wrapper)
