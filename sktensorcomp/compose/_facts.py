"""The default composition, in which all three slots multiply.

docs/model.md has its formulas and reasons.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from .._utils import rescaled_rows, unit_rows
from ..base import SYMMETRIC_AXES, Block
from ..core import ABSENT_ID, ARGUMENTS, Phrases
from ..reading import own_prepositions
from ._codes import CODE_SIZE, HEDGE, REPEATS, argument_codes, predicate_codes, turner

# Saved models rely on these, so other values need another method.
_NOUN_AXES = 32
_SUBJECT_WEIGHT, _VERB_WEIGHT = 0.55, 1.1  # beside the object
_SATURATION = 0.7, 1.5
_COSINE_SLOPE, _PLAUSIBILITY_SCALE = 3.0, 10.0


def fact_blocks(P: Phrases) -> dict[str, Block]:
    """Describe the blocks of ``facts``, which have a length of about one."""
    table = P.word_table
    K, R = table.n_columns, P.verb_model.noun_space(table).shape[1]

    # The axes are whitened or turned at random, so no one of them names a kind of noun.
    def block(size: int, weight: float, label: str, slots: tuple = ARGUMENTS) -> Block:
        return Block((size,), weight, dict.fromkeys(slots, label), rescaled=False)

    return {
        "product": block(2 * CODE_SIZE, 1.0, "<subject times predicate times object>"),
        "sense": block(2 * R, 1.55, "<the verb's sense times its arguments>"),
        "roles": block(R, 1.1, "<the verb's sense here>"),
        "predicate": block(SYMMETRIC_AXES, 0.75, "<the predicate in either direction>"),
        "topic": block(K, 0.95, "<sum of the words>"),
        **{
            s: block(min(R, _NOUN_AXES), 0.35, "<kind of noun>", (s,))
            for s in ARGUMENTS
        },
        "affinities": block(3, 0.4, "<affinity of two slots>"),
        "fits": block(3, 0.4, "<fit to the verb>"),
        "denial": block(1, 0.3, "<both are denials>"),
    }


def facts(P: Phrases) -> dict[str, np.ndarray]:
    """Compute the blocks, before they are weighted. Absent nouns add nothing."""
    (s, s_code), (o, o_code) = (P.by_string(slot, argument_codes) for slot in ARGUMENTS)
    v, predicate, turns = P.by_string("verb", predicate_codes)
    # Two equal codes would leave a bare verb no direction.
    _mark(o_code, P.codes["object"] == ABSENT_ID, "<absent>", 2)
    for slot, codes in zip(ARGUMENTS, (s_code, o_code), strict=True):
        if (rows := P.flags("preposition", slot)).any():
            marks = [
                [(word, 1.0)] * bool(word) for word in own_prepositions(P[rows], slot)
            ]
            codes[rows] = turner(marks)(codes[rows], slice(None))
    # No more than a hedge: to be awarded a medal is to receive it.
    _mark(turns, P.false_agents, "<no agent>", HEDGE)
    turns[denied := P.negated] *= -1

    heads = replace(P, slot_vectors={"subject": s, "object": o})
    s = _SUBJECT_WEIGHT * s
    parts = context(heads, s, v, o, _SATURATION, _NOUN_AXES)
    R = parts["roles"].shape[1]
    axes = slice(R) if R <= CODE_SIZE else np.arange(R) % CODE_SIZE
    pairs = np.multiply(s_code[:, axes], o_code[:, axes], order="C")
    pairs *= turns[:, axes]
    pairs *= parts["roles"] / (abs(pairs) + 1e-6)
    turns *= predicate.view(turns.dtype).repeat(REPEATS, axis=1)
    return parts | {
        "product": _product(s_code, turns, o_code),
        "sense": pairs.view(s.dtype),
        "predicate": predicate[:, :SYMMETRIC_AXES],
        "topic": unit_rows(s + o + _VERB_WEIGHT * v),
        "denial": denied,
    }


def context(
    P: Phrases,
    s: np.ndarray,
    v: np.ndarray,
    o: np.ndarray,
    saturation: tuple[float, float],
    n_axes: int,
) -> dict[str, np.ndarray]:
    """Compute the blocks that say how weighted words suit each other and the verb."""
    # A false agent, such as the year in "was written in 1990", fills no role.
    fillers, parts, fits = P.without_false_agents(), {}, []
    roles: Any = 0
    for slot, x in zip(ARGUMENTS, (s, o), strict=True):
        role, nouns, fit = P.verb_model.fill_role(fillers, slot)
        # A role with little evidence stays short, and so says little.
        evidence, length = np.sqrt(np.vecdot(role, role)), np.sqrt(np.vecdot(x, x))
        trust = (evidence / (evidence + saturation[0])) ** saturation[1]
        roles += rescaled_rows(role, length * trust)
        parts[slot] = rescaled_rows(nouns[:, :n_axes], 1)
        fits.append(fit)
    model = P.verb_model
    if P.graph is not None:  # on the verb step's scale
        scores = P.graph.plausibility(P) / model.log_odds_per_unit + model.even_odds
    else:
        scores = model.plausibility(fillers)
    fits.append(np.tanh(scores / _PLAUSIBILITY_SCALE))
    s, v, o = (rescaled_rows(x, 1) for x in (s, v, o))
    cosines = np.stack([np.vecdot(s, v), np.vecdot(v, o), np.vecdot(s, o)], axis=1)
    parts["affinities"] = np.tanh(_COSINE_SLOPE * cosines)
    return parts | {"roles": roles, "fits": np.stack(fits, axis=1)}


def _mark(codes: np.ndarray, rows: np.ndarray, key: str, weight: float) -> None:
    if rows.any():
        codes[rows] *= turner([[(key, weight)]])(np.ones_like(codes[:1]), slice(None))


def _product(s: np.ndarray, v: np.ndarray, o: np.ndarray) -> np.ndarray:
    """Multiply the predicate with a diagonal of ``outer(s, o) ± outer(o, s)``.

    The sum meets its symmetric axes, and the difference its others. On random axes, the
    diagonals of two products have about the cosine of the whole products.
    """
    pairs, crossed = _times_previous(s, o), _times_previous(o, s)
    n = REPEATS * SYMMETRIC_AXES // 2
    pairs[:, :n] += crossed[:, :n]
    pairs[:, n:] -= crossed[:, n:]
    for half in np.split(pairs.view(s.real.dtype), [2 * n], axis=1):
        half *= (np.vecdot(half, half) / half.shape[1] + 1e-6)[:, None] ** -0.5
    pairs *= v
    return unit_rows(pairs.view(s.real.dtype))


def _times_previous(X: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """Compute ``X * np.roll(Y, 1, axis=1)`` in one pass."""
    out = np.empty(X.shape, X.dtype)
    np.multiply(X.ravel()[1:], Y.ravel()[:-1], out=out.ravel()[1:])
    out[:, 0] = X[:, 0] * Y[:, -1]
    return out
