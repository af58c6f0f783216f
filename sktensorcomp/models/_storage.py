"""Saving and loading the steps from phrases to features.

Beside the words and the verbs, a file has the ``language``, and the parameters of the
``lookup``, the ``composer``, and any ``similarity`` and ``adapter``. It has the
``feature_names`` that ``fit`` saw, an adapter's ``curves`` and ``graph.NAME``, and the
class, attributes and networks of any ``comparer``.
"""

from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline

from .._utils import StrPath, nested_estimators, overrides, prefixed, unprefixed
from ..base import BaseWordStep, StoredVerbs, weights_of
from ..compose import SVOComposer
from ..core import SLOTS
from ..graphs import Graph, GraphAdapter
from ..pairs import networks_from_contents
from ..reading import TakesPhrases, WordLookup, checked_function_words
from ._deduplicator import PhraseDeduplicator
from ._model_file import read_model, write_model
from ._pair_classifier import PhrasePairClassifier
from ._similarity import PhraseSimilarity
from ._text_vectorizer import TextVectorizer
from ._view import fitted_steps, starts_with_words, unwrapped, view_of, walk_model

_RUN_AFTER_FIT = ["transform", "predict", "score_samples", "compose", "blocks"]
_RUN_AFTER_FIT += ["predict_proba", "explain", "find_conflicts"]
_CURVES = "loss_curve_", "validation_scores_"
# By their names in a file.
_COMPARERS = {"classifier": PhrasePairClassifier, "deduplicator": PhraseDeduplicator}


def save_model(model: Any, path: StrPath) -> None:
    """Write what ``transform`` and the neighbour search need, atomically.

    That is the final word vectors, the verb model, the composer's settings, and any
    :class:`GraphAdapter` with its triples. The corpus and the steps that learned from
    it are not stored. Nor is any code, so a model is refused if its features depend on
    a user's own.

    Parameters
    ----------
    model : estimator
        A fitted :class:`SVOVectorizer`, a pipeline that ends in an
        :class:`SVOComposer`, or a search over either. It may be the featurizer of a
        :class:`PhraseSimilarity`, :class:`PhrasePairClassifier` or
        :class:`PhraseDeduplicator`, which is then stored with all that it has learned.
    path : path
        Where to write.

    See Also
    --------
    load_model : Reads the file.
    Corpus.save : Stores the counts instead.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from sktensorcomp import Corpus, SVOVectorizer, load_model, save_model
    >>> triples = [("chef", "cut", "onion"), ("senator", "raise", "tax")]
    >>> model = SVOVectorizer(Corpus.from_tables(triples=triples)).fit()
    >>> with TemporaryDirectory() as folder:
    ...     save_model(model, f"{folder}/mine.model")
    ...     loaded = load_model(f"{folder}/mine.model")
    >>> bool((loaded.transform(triples) == model.transform(triples)).all())
    True
    """
    _check_is_no_container(model)
    model, view, parts = unwrapped(model), view_of(model), list(walk_model(model))
    takes_text = any(isinstance(part, TextVectorizer) for part in parts)
    is_union = isinstance(view.composition, FeatureUnion)
    if view.composition is None or view.later_steps or takes_text or is_union:
        raise ValueError(
            "save_model stores the steps from phrases to one SVOComposer's features, "
            "and would lose the rest of this model. Save that part alone, such as "
            "pipeline[:-1] or a TextVectorizer's featurizer_, and a classifier with "
            "skops.io.dump; make_pipeline joins them after loading. Or use pickle."
        )
    # All that a word step does to phrases is in the table.
    parts = [part for part in parts if not isinstance(part, BaseWordStep)]
    own_code = [part for part in parts if overrides(part, *_RUN_AFTER_FIT)]
    own_code += [step for step in view.readers if not starts_with_words(step)]
    composer = view.composition
    if own_code or not isinstance(composer, SVOComposer):
        raise ValueError(
            "A saved model holds no code, only an SVOComposer's settings, and would "
            f"lose what {type([*own_code, composer][0]).__name__} does. Use pickle, "
            "and define that class or function (by def: a lambda does not pickle) "
            "wherever the model is loaded."
        )
    if getattr(view.readers[0], "encoder", None) is not None:
        raise ValueError(
            "A saved model holds no code, and would lose this one's encoder. Use "
            "pickle, or fit with encoder=None and give it to the WordDistiller alone."
        )
    phrases = view.read([SLOTS])
    weights = weights_of(composer.blocks(phrases), composer.block_weights_) or None
    settings: dict[str, Any] = {
        "language": phrases.language,
        "lookup": _lookup_settings(view.readers[0]),
        "composer": _settings(composer, "method", "normalize", "handle_unknown"),
    }
    settings["composer"]["block_weights"] = weights
    if phrases.graph is not None:
        settings |= _adapter_to_contents(view.readers[-1])
    comparers = [part for part in parts if isinstance(part, (*_COMPARERS.values(),))]
    if comparers:
        settings |= _comparer_to_contents(comparers[0])
    elif hasattr(model, "feature_names_in_"):
        settings["feature_names"] = model.feature_names_in_.tolist()
    if isinstance(model, PhraseSimilarity):
        settings["similarity"] = _settings(model, "contextualize_landmark", "metric")
    write_model(path, phrases.word_table, phrases.verb_model, settings)


def load_model(path: StrPath) -> Any:
    """Read a file that :func:`save_model` wrote. No code in it can run.

    Parameters
    ----------
    path : path
        The file.

    Returns
    -------
    estimator
        A fitted pipeline, inside the estimator whose featurizer it was, if any. Cloning
        and fitting the pipeline change nothing, so it can precede any classifier.
        An adapted one takes more triples by
        ``model["adapt"].estimator.partial_fit(model[:2].transform(X))``.

    See Also
    --------
    save_model : Writes the file.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from sktensorcomp import Corpus, SVOVectorizer, complete_phrase
    >>> from sktensorcomp import load_model, save_model
    >>> triples = [("chef", "cut", "onion", 9), ("senator", "raise", "tax", 4)]
    >>> corpus = Corpus.from_tables(triples=triples)
    >>> with TemporaryDirectory() as folder:
    ...     save_model(SVOVectorizer(corpus).fit(), f"{folder}/mine.model")
    ...     model = load_model(f"{folder}/mine.model")
    >>> complete_phrase(model, "chef cut ?", k=1)
    [('onion', ...)]
    """
    with read_model(path) as (table, verbs, settings):
        steps: dict[str, Any] = {
            "lookup": WordLookup(
                table, language=settings["language"], **settings["lookup"]
            ),
            "verbs": "passthrough" if verbs is None else StoredVerbs(verbs),
        }
        if "adapter" in settings:
            steps["adapt"] = FrozenEstimator(_load_adapter(settings))
        steps["composition"] = SVOComposer(**settings["composer"])
        # These steps learn nothing, so any words will do.
        model = Pipeline(list(steps.items()))
        if "similarity" in settings:
            model = PhraseSimilarity(model, **settings["similarity"]).fit([SLOTS * 2])
        else:
            model.fit([SLOTS])
        if names := settings.get("feature_names"):
            reader = model if "similarity" in settings else steps["lookup"]
            reader.feature_names_in_ = np.array(names, dtype=object)
            reader.n_features_in_ = len(names)
        return _load_comparer(settings, model) if "comparer" in settings else model


def _adapter_to_contents(adapter: GraphAdapter) -> dict[str, Any]:
    params = _settings(adapter, *adapter.get_params())
    if isinstance(params["random_state"], np.random.RandomState):
        params["random_state"] = None
    graph = prefixed("graph", adapter.graph_.contents())
    return graph | {"adapter": params, "curves": _settings(adapter, *_CURVES)}


def _load_adapter(contents: dict[str, Any]) -> GraphAdapter:
    adapter = GraphAdapter(**contents["adapter"])
    adapter.graph_ = Graph.from_contents(unprefixed("graph", contents))
    for name in _CURVES:
        setattr(adapter, name, contents["curves"][name])
    return adapter


def _comparer_to_contents(model: Any) -> dict[str, Any]:
    """Convert all its attributes but the featurizer to arrays and JSON values."""
    state = dict(model.__getstate__())
    kind = next(name for name, cls in _COMPARERS.items() if isinstance(model, cls))
    contents = prefixed("networks", state.pop("_networks")) | {"comparer": kind}
    for name, value in state.items():
        if name.startswith(("featurizer", "_sklearn", "_metadata")):
            continue
        if isinstance(value, dict):  # whose keys JSON would turn to strings
            value = {"items": [[*map(_plain, item)] for item in value.items()]}
        elif isinstance(value, np.ndarray) and value.dtype == object:
            value = {"objects": value.tolist()}
        contents[f"comparer.{name}"] = _plain(value)
    return contents


def _load_comparer(contents: dict[str, Any], featurizer: Pipeline) -> Any:
    model = _COMPARERS[contents["comparer"]](featurizer=featurizer)
    state = {"featurizer_": featurizer, "_networks": networks_from_contents(contents)}
    for name, value in unprefixed("comparer", contents).items():
        if isinstance(value, dict) and "items" in value:
            value = dict(value["items"])
        elif isinstance(value, dict):
            value = np.array(value["objects"], object)
        state[name] = value
    vars(model).update(state)
    return model


def _check_is_no_container(model: Any) -> None:
    """Refuse an estimator, such as a ``ColumnTransformer``, that only holds a model."""
    first = next(iter(fitted_steps(model)), None)
    if (
        not isinstance(first, TakesPhrases)
        and any(isinstance(part, TakesPhrases) for part in nested_estimators(model))
        and not starts_with_words(model)
    ):
        raise ValueError(
            "save_model stores one model of phrases, and would lose the rest of this "
            f"{type(first).__name__}. Save the fitted model inside it, as in "
            "save_model(columns.named_transformers_[name], path); later, put "
            "load_model(path) in its place and fit again, which leaves it as it is. Or "
            "use pickle."
        )


def _lookup_settings(first_step: Any) -> dict[str, Any]:
    if not isinstance(first_step, WordLookup):  # a word step reads in its place
        return {"function_words": "en", "handle_unknown": first_step.handle_unknown_}
    settings = _settings(first_step, "handle_unknown")
    if (words := first_step.function_words) is not None:
        settings["function_words"] = checked_function_words(words, None)
    return settings


def _settings(estimator: Any, *names: str) -> dict[str, Any]:
    return {name: _plain(getattr(estimator, name)) for name in names}


def _plain(value: Any) -> Any:
    """Convert a NumPy scalar, as a search may set, since JSON does not take it."""
    return value.item() if isinstance(value, np.generic) else value
