"""Noticing that a user's formula wants verb matrices, which it cannot declare."""

import warnings
from dataclasses import fields, replace
from typing import Any, NoReturn

from ..base import BaseComposition
from ..core import SLOTS, Phrases
from ._view import ModelView, formulas_in


class _AppliesVerb(Exception):
    pass


class _Probe(Phrases):
    def apply_verb(self, slot: str) -> NoReturn:
        raise _AppliesVerb


def warn_if_matrices_are_needed(pipeline: Any) -> None:
    """For a fitted pipeline whose verb step was chosen for the user, and has roles."""
    formulas = formulas_in(pipeline[-1])
    for formula in (each for each in formulas if not isinstance(each, BaseComposition)):
        phrase = replace(ModelView(pipeline).read([SLOTS]), reported=True)
        if _applies_verb(formula, phrase):
            warnings.warn(
                "The composition calls apply_verb, but the default verbs' matrices "
                "have rank one, so the argument would only scale the result. Pass "
                "verbs=TuckerCoreBuilder(), or verbs=RoleVectorBuilder() to keep them.",
                UserWarning,
                stacklevel=3,
            )
            return


def _applies_verb(formula: Any, phrase: Phrases) -> bool:
    probe = _Probe(**{each.name: getattr(phrase, each.name) for each in fields(phrase)})
    try:
        formula.transform(probe)
    except Exception as error:  # any other fault is for transform to show
        return isinstance(error, _AppliesVerb)
    return False
