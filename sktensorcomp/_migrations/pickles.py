"""Upgrading the attributes of objects that releases 0.1.0 and 0.2.0 pickled."""

from collections.abc import Callable
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from . import TrainingTriples
from .files import ROLE_WEIGHTS

State = dict[str, Any]

# By class: values for newer attributes that keep its former behaviour.
_DEFAULTS: dict[str, State] = {
    "WordLookup": {"handle_unknown": "mean"}
    | dict.fromkeys(["function_words", "encoder", "_encoded"]),
    "KLNMF": {"_plan_name": "accelerated"},
    "DistributionalVerbMatrix": {"rank": None},
    "LogisticVerbMatrix": {"rank": None},
    "TuckerCoreBuilder": {"rank": None},
    "SVOVectorizer": {"function_words": None, "encoder": None, "adapt": False},
    "TextVectorizer": {"units": "triples"},
    "Corpus": {"_intransitives": None},
}
_RENAMED = {
    "TuckerCoreBuilder": {"core_": "_own_core"},
    "SimilarVerbsDisplay": {"neighbours": "neighbors"},
    "WordTable": {"_fingerprint": "fingerprint"},
}
_CELL = np.dtype([("row", "<i4"), ("weight", "<f4")])


class Migrating:
    """Upgrade a pickle's state before ``_restore`` gets it."""

    def __setstate__(self, state: Any) -> None:
        for name in (cls.__name__ for cls in type(self).__mro__ if _is_ours(cls)):
            if name in _UPGRADES:
                state = _UPGRADES[name](state)
            renamed = _RENAMED.get(name, {})
            state = _DEFAULTS.get(name, {}) | {
                renamed.get(k, k): state[k] for k in state
            }
        self._restore(state)

    def _restore(self, state: State) -> None:
        getattr(super(), "__setstate__", vars(self).update)(state)


def _is_ours(cls: type) -> bool:
    return cls.__module__.partition(".")[0] == "sktensorcomp"


def _lookup(state: State) -> State:
    is_released = "table_" in state and "_has_subwords" not in state
    if is_released and state.get("handle_unknown") == "subword":
        state["handle_unknown"] = "spelling"
    return state


def _verb_step(state: State) -> State:
    if {"_model", "verbs_"} <= state.keys() and "model_" not in state:
        state["model_"] = state.pop("_model")
    return state


def _composition(state: State) -> State:
    if isinstance(old := state.get("_training"), TrainingTriples):
        state["blocks_"] = state.pop("_blocks")
        state["block_weights_"] = (
            dict(ROLE_WEIGHTS) if state["method"] == "roles" else {}
        )
        state["_training"] = tuple(
            map(vars(old).get, ("_verbs", "_keys", "noun_totals"))
        )
    return state


def _word_table(state: State) -> State:
    if "adjectives" not in state:
        state["adjectives"] = type(state["nouns"])()
        state["adjective_rows"] = state["noun_rows"][:0]
    return {"adjective_frequencies": None, "modifiers": None} | state


def _phrases(state: State) -> State:
    if "_ids" in state:  # 0.1.0
        state = {name.lstrip("_"): value for name, value in state.items()}
        ids = np.ascontiguousarray(state.pop("ids").T)
        state["codes"] = dict(zip(("subject", "verb", "object"), ids, strict=True))
    if "arguments" not in state:
        state = {k: v for k, v in state.items() if k not in ("reported", "in_bulk")}
        state["arguments"] = _slots(*vars(state["nouns"]).get("strings", ()))
        state["predicates"] = _slots(*vars(state["verbs"]).get("strings", ()))
    return {"slot_vectors": {}, "graph": None} | state


def _slots(written: Any = (), readings: Any = (), filled: bool = False) -> State:
    """Convert 0.2.0's parse results, whose tokens were bytes of rows and weights."""
    slots = {"written": written, "readings": [], "has_stand_ins": filled}
    if not readings:
        return slots
    names = "n_words", "unknown", "negated", "preposition", "passive"
    of_candidate = "swapped", "agentless", "negated", "rest", "literal"
    for old in readings:
        new = old and dict(zip(names, old[4:], strict=False), word=old[0])
        if old:
            new["candidates"] = old[-2]
            new.update(zip(of_candidate, (old[-1] or ())[1:], strict=False))
        slots["readings"].append(new)
    plain = b"", (), ()
    heads, moves, weights = zip(
        *(r[1:4] if r else plain for r in (*readings, None)), strict=True
    )
    number = {t: i for i, t in enumerate(dict.fromkeys(chain([b""], heads, *moves)))}
    cells = np.frombuffer(b"".join(number), _CELL)
    starts = np.cumsum([0, *map(len, number)]) // _CELL.itemsize
    columns = np.array([number[token] for token in chain(*moves)], np.int32)
    rows = (
        np.array([*chain(*weights)], np.float32),
        columns,
        np.cumsum([0, *map(len, moves)]),
    )
    return slots | {
        "heads": np.array([number[head] for head in heads]),
        "weights": sparse.csr_array(rows, (len(moves), len(number))),
        "tokens": sparse.csr_array(
            (cells["weight"].copy(), cells["row"].copy(), starts),
            (len(number), 2**31 - 1),
        ),
    }


_UPGRADES: dict[str, Callable[[Any], State]] = {
    "BaseWordStep": lambda s: {"handle_unknown_": "mean"} | s if "table_" in s else s,
    "WordLookup": _lookup,
    "BaseVerbStep": _verb_step,
    "BaseComposition": _composition,
    "WordTable": _word_table,
    "Phrases": _phrases,
    "Vocabulary": lambda state: {"strings": state},  # for the Phrases that hold it
}
