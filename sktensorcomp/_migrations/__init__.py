"""All that exists only so that stored files and pickles open.

Like ``pickle``, it finds the package's classes by their paths. This file loads with the
package, and finds the modules of release 0.1.0.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

_PACKAGES = ("data", "phrases", "storage")
_MODULES = {
    "data": "_corpus _phrases _verb_matrices _vocabulary _word_table",
    "phrases": "_composer _held_out _similarity _text_vectorizer _vectorizer",
    "words": "_context_selector _lookup _pmi _ttest",
    "verbs": "_distributional _stored _tucker_core",
    "evaluation": "_agreement _results _scorers",
    "inspection": "_explanation _factor_pairs_display _factors _loss_curve_display "
    "_neighbours _similar_verbs_display _similarity_display",
}
_HOMES = ("", ".base", ".evaluation", ".inspection")


def find_public(name: str) -> object:
    """Return a public class or function, wherever it is now defined."""
    for home in (import_module(f"sktensorcomp{folder}") for folder in _HOMES):
        if name in home.__all__:
            return getattr(home, name)
    raise AttributeError(f"sktensorcomp has no {name!r}")


def define_verb_models() -> None:
    """Define the built-in verb models, which a pickle names by their kind alone."""
    import_module(f"{__name__}.verb_models")


class TrainingTriples:
    """Hold a pickled composer's training triples until it is upgraded."""


class _VerbModel:
    """Turn into the current class of verb model on unpickling."""

    def __setstate__(self, state: dict) -> None:
        arrays = {k: v for k, v in state.items() if k not in ("verbs", "_mean")}
        kind = "matrices" if "matrices" in arrays else "roles"
        width = arrays["matrices" if kind == "matrices" else "typical_words"].shape[-1]
        base = vars(find_public("VerbModel"))["from_arrays"]
        model = base(kind, state["verbs"], width, arrays)
        vars(self).update(vars(model))
        self.__class__ = type(model)


class _ReleasedModules:
    """Import removed modules, whose attributes are then the public names."""

    def find_spec(self, name: str, *where: object) -> ModuleSpec | None:
        root, _, path = name.partition(".")
        folder, dot, module = path.partition(".")
        known = _MODULES.get(folder, "").split()
        if root == "sktensorcomp" and (module in known or path in _PACKAGES):
            return ModuleSpec(name, self, is_package=not dot)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(__getattr__=find_public, TrainingTriples=TrainingTriples)
        if module.__name__.endswith("_verb_matrices"):
            vars(module).update(VerbMatrices=_VerbModel, VerbRoles=_VerbModel)


sys.meta_path.append(_ReleasedModules())
