"""What scikit-learn's checks would ask of a step, if they took phrases."""

import pickle
import sys
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from .._utils import dense_floats, nested_estimators, uncached
from ..core import ABSENT, ARGUMENTS, SLOTS, Phrases, WordTable
from ..reading import as_phrases
from ._steps import BaseComposition, BaseVerbStep
from ._verb_model import VerbMatrices, VerbModel
from ._word_step import BaseWordStep

_NOUNS, _VERBS, _K = [f"noun{i}" for i in range(30)], ["chase", "eat", "see"], 6


def check_step(step: Any) -> None:
    """Check that a word step, verb step or composition keeps its contract.

    On small positive vectors, the step must clone, refuse to transform before ``fit``,
    give finite values also for ``ABSENT`` and unknown words, and give the same values
    after a second seeded fit, after pickling and for a phrase alone. Its verb model, if
    that has a ``kind``, must come back from its arrays.

    Parameters
    ----------
    step : BaseWordStep, BaseVerbStep or BaseComposition
        An instance, which is left as it is.

    Raises
    ------
    AssertionError
        Naming the rule that the step breaks.

    Examples
    --------
    >>> from sktensorcomp import TuckerCoreBuilder
    >>> from sktensorcomp.base import check_step
    >>> check_step(TuckerCoreBuilder())
    """
    if not isinstance(step, BaseWordStep | BaseVerbStep | BaseComposition):
        raise TypeError(f"Expected a word step, verb step or composition: {step!r}.")
    name, step = type(step).__name__, clone(step)
    for part in nested_estimators(step):
        params = part.get_params(deep=False)
        if params.get("random_state", 0) is None:
            part.set_params(random_state=0)
        if isinstance(part, BaseComposition):  # the probes have unknown words
            part.handle_unknown = "ignore"

    def require(holds: Any, rule: str) -> None:
        if not holds:
            raise AssertionError(f"{name} must {rule}.")

    def require_same(found: np.ndarray, rule: str) -> None:
        atol = 1e-5 * np.abs(expected).max()
        same = found.shape == expected.shape and np.allclose(found, expected, 0, atol)
        require(same, f"give the same values {rule}")

    training, probes = _phrases(step)
    labels = np.arange(len(training)) % 2
    try:
        step.transform(probes)
    except NotFittedError:
        pass
    else:
        require(False, "raise NotFittedError before fit")
    before = repr(step.get_params())
    require(step.fit(training, labels) is step, "return itself from fit")
    require(repr(step.get_params()) == before, "leave its parameters alone in fit")

    expected = _values(output := step.transform(probes))
    require(np.isfinite(expected).all(), "give finite values, for any word or ABSENT")
    with uncached():
        again = clone(step).fit(training, labels)
    require_same(_values(again.transform(probes)), "after each seeded fit")
    alone = [_values(step.transform(probes[row])) for row in range(len(probes))]
    require_same(np.vstack(alone), "for a phrase alone as in a batch")
    module = sys.modules.get(step.__module__)
    if getattr(module, name, None) is type(step):  # or pickle could not find it
        copy = pickle.loads(pickle.dumps(step))
        require_same(_values(copy.transform(probes)), "after pickling")
    if isinstance(step, BaseWordStep):
        assert probes.table is not None
        expected = dense_floats(step.transform_rows(rows := probes.table.noun_rows))
        alone = [dense_floats(step.transform_rows(row[None])) for row in rows]
        require_same(np.vstack(alone), "for a word alone as in a batch")
    if (model := getattr(output, "verb_model", None)) and model.kind:
        contents = model.kind, model.verbs, model.n_components, model.arrays
        stored = replace(output, verb_model=VerbModel.from_arrays(*contents))
        require_same(_values(stored), "from its verb model's arrays alone")


def _phrases(step: Any) -> list[Phrases]:
    """Make phrases to fit on and to try, as the earlier steps would give them."""
    rng = np.random.default_rng(0)
    rows = rng.gamma(1, size=(len(_NOUNS) + len(_VERBS), _K))
    table = WordTable(_NOUNS, rows[: len(_NOUNS)], _VERBS, rows[len(_NOUNS) :])
    model = VerbMatrices(_VERBS, rng.random((len(_VERBS), _K, _K)))
    training = np.stack([rng.choice(w, 200) for w in (_NOUNS, _VERBS, _NOUNS)], axis=1)
    odd = [(ABSENT, "eat", "noun1"), (ABSENT, "see", ABSENT), ("?", "?", "noun2")]
    earlier: Any = {"verb_model": model} if isinstance(step, BaseComposition) else {}
    return [
        replace(as_phrases(X), table=table, **earlier)
        for X in (training, [*training[:9].tolist(), *odd])
    ]


def _values(output: Any) -> np.ndarray:
    """Collect all that later steps can read, a row for each phrase."""
    if not isinstance(output, Phrases):
        return dense_floats(output)
    parts = [output.vectors(slot) for slot in SLOTS]
    if output.verb_model is not None:
        parts += [*map(output.apply_verb, ARGUMENTS), output.verb_model.score(output)]
    return np.column_stack(parts)
