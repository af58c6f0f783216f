"""Opening what release 311eef5 stored: its pickles, and models of format 1.

Its pickles name private modules, and hold attributes that have changed since. Later
ones name public paths only. This module loads with the package, so it imports late.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

_RELEASED_PACKAGES = ("data", "phrases", "storage")
_RELEASED_MODULES = {
    "data": "_corpus _phrases _verb_matrices _vocabulary _word_table",
    "phrases": "_composer _held_out _similarity _text_vectorizer _vectorizer",
    "verbs": "_distributional _stored _tucker_core",
    "inspection": "_neighbours",
}
_ROLE_WEIGHTS = {
    **{"topic": 1.0, "subject_role": 0.7, "object_role": 1.0},
    **{"subject": 0.5, "object": 0.5, "subject_fit": 0.3, "object_fit": 0.3},
}


def provide_released_modules() -> None:
    """Let pickle import the modules that have moved."""
    sys.meta_path.append(_ReleasedModules())


def block_weights_of_format_1(method: str) -> dict[str, float]:
    """The weights that the release had built in, and so did not store."""
    return dict(_ROLE_WEIGHTS) if method == "roles" else {}


def upgraded_composer(state: dict) -> dict:
    """Today's attributes of a pickled ``SVOComposer``."""
    if isinstance(state.get("_training"), _TrainingTriples):
        state["blocks_"] = state.pop("_blocks")
        state["block_weights_"] = block_weights_of_format_1(state["method"])
        old = vars(state["_training"])
        state["_training"] = old["_verbs"], old["_keys"], old["noun_totals"]
    return state


def upgraded_verb_step(state: dict) -> dict:
    """Today's attributes of a pickled verb step."""
    if "latent_verbs" in state:
        state = {"rank": None, **state}
        if "core_" in state:
            state["_own_core"] = state.pop("core_")
    if {"_model", "verbs_"} <= state.keys() and "model_" not in state:
        state["model_"] = state.pop("_model")
    return state


class _TrainingTriples:
    """Holds its attributes for ``upgraded_composer``."""


class _Phrases:
    """Becomes today's ``Phrases`` as it is unpickled."""

    def __setstate__(self, state: dict) -> None:
        from .core import phrases_from_ids

        fields = {name.lstrip("_"): value for name, value in state.items()}
        _become(self, phrases_from_ids(**fields))


class _VerbModel:
    """Becomes today's ``VerbMatrices`` or ``VerbRoles`` as it is unpickled."""

    def __setstate__(self, state: dict) -> None:
        from .core import VerbModel

        arrays = {k: v for k, v in state.items() if k not in ("verbs", "_mean")}
        kind = "matrices" if "matrices" in arrays else "roles"
        width = arrays["matrices" if kind == "matrices" else "typical_words"].shape[-1]
        _become(self, VerbModel.from_arrays(kind, state["verbs"], width, arrays))


def _become(old: object, new: object) -> None:
    vars(old).update(vars(new))
    old.__class__ = type(new)


_STAND_INS = {
    "Phrases": _Phrases,
    "TrainingTriples": _TrainingTriples,
    "VerbMatrices": _VerbModel,
    "VerbRoles": _VerbModel,
}


class _ReleasedModules:
    """Finds and loads modules that no longer exist, as views of the public names."""

    def find_spec(self, name: str, *where: object) -> ModuleSpec | None:
        root, _, path = name.partition(".")
        folder, dot, module = path.partition(".")
        known = _RELEASED_MODULES.get(folder, "").split()
        if root == __package__ and (module in known or path in _RELEASED_PACKAGES):
            return ModuleSpec(name, self, is_package=not dot)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        def find(name: str) -> object:
            if name in _STAND_INS and "._" in module.__name__:
                return _STAND_INS[name]
            for home in map(import_module, (__package__, f"{__package__}.base")):
                if name in home.__all__:
                    return getattr(home, name)
            raise AttributeError(f"module {module.__name__!r} has no {name!r}")

        vars(module)["__getattr__"] = find
