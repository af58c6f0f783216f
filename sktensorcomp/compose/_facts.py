"""The default composition, in which all three slots multiply.

docs/model.md has its formulas and reasons.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from .._utils import hashed_integers, hashed_signs, rescaled_rows, unit_rows
from ..base import PREDICATE_AXES, SYMMETRIC_AXES, Block
from ..core import ABSENT_ID, ARGUMENTS, UNKNOWN_ID, Phrases
from ..reading import argument_terms, term_vectors, weight_matrix

# Saved models rely on these, so other values need another method.
_REPEATS = 3  # of the predicate's axes in the block "fact"
_CODE_SIZE = _REPEATS * PREDICATE_AXES // 2  # in complex numbers
_NOUN_AXES = 32
_SUBJECT_WEIGHT, _VERB_WEIGHT = 0.55, 1.1  # beside the object
_SATURATION = 0.7, 1.5
_HEAD_WEIGHT, _INITIALS_WEIGHT, _MOST_OPEN = 0.2, 0.9, 0.8  # in an argument's code
_HEDGE, _OTHER_WORD, _UNKNOWN_WORD = (
    0.8,
    0.35,
    0.7,
)  # the weights of a predicate's marks
_COSINE_SLOPE, _PLAUSIBILITY_SCALE = 3.0, 10.0


def fact_blocks(P: Phrases) -> dict[str, Block]:
    """Describe the blocks of ``facts``, which have a length of about one."""
    table = P.word_table
    K, R = table.n_columns, P.verb_model.noun_space(table).shape[1]

    # The axes are whitened or turned at random, so no one of them names a kind of noun.
    def block(size: int, weight: float, label: str, slots: tuple = ARGUMENTS) -> Block:
        return Block((size,), weight, dict.fromkeys(slots, label), rescaled=False)

    return {
        "fact": block(2 * _CODE_SIZE, 1.0, "<subject times predicate times object>"),
        "sense": block(2 * R, 1.55, "<the verb's sense times its arguments>"),
        "roles": block(R, 1.05, "<the verb's sense here>"),
        "predicate": block(SYMMETRIC_AXES, 0.5, "<the predicate in either direction>"),
        "topic": block(K, 0.9, "<sum of the words>"),
        **{
            s: block(min(R, _NOUN_AXES), 0.33, "<kind of noun>", (s,))
            for s in ARGUMENTS
        },
        "affinities": block(3, 0.35, "<affinity of two slots>"),
        "fits": block(3, 0.35, "<fit to the verb>"),
        "denial": block(1, 0.3, "<both are denials>"),
    }


def facts(P: Phrases) -> dict[str, np.ndarray]:
    """Compute the blocks, before they are weighted. Absent nouns add nothing."""
    (s, s_code), (o, o_code) = (_of_strings(P, slot, _arguments) for slot in ARGUMENTS)
    v, v_code, predicate = _of_strings(P, "verb", _predicates)
    # Two equal codes would leave a bare verb no direction.
    o_code[P.codes["object"] == ABSENT_ID] = _turns([[("<absent>", 2)]])
    for slot, codes in zip(ARGUMENTS, (s_code, o_code), strict=True):
        if len(rows := np.flatnonzero(P.flags("preposition", slot))):
            codes[rows] *= _turns(_own_prepositions(P[rows], slot))
    signs = np.where(P.negated, -1, 1).astype(s.dtype)[:, None]
    v_code *= signs
    heads = replace(P, slot_vectors={"subject": s, "object": o})
    s = _SUBJECT_WEIGHT * s
    parts = context(heads, s, v, o, _SATURATION, _NOUN_AXES)
    axes = np.arange(parts["roles"].shape[1]) % _CODE_SIZE
    pairs = s_code.take(axes, axis=1) * o_code.take(axes, axis=1)
    pairs *= signs * parts["roles"] / (abs(pairs) + 1e-6)
    return parts | {
        "fact": _product(s_code, v_code, o_code),
        "sense": pairs.view(s.dtype),
        "predicate": predicate,
        "topic": unit_rows(s + o + _VERB_WEIGHT * v),
        "denial": P.negated,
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
    fits.append(np.tanh(P.verb_model.plausibility(fillers) / _PLAUSIBILITY_SCALE))
    s, v, o = (rescaled_rows(x, 1) for x in (s, v, o))
    cosines = np.stack([np.vecdot(s, v), np.vecdot(v, o), np.vecdot(s, o)], axis=1)
    parts["affinities"] = np.tanh(_COSINE_SLOPE * cosines)
    return parts | {"roles": roles, "fits": np.stack(fits, axis=1)}


def _product(s: np.ndarray, v: np.ndarray, o: np.ndarray) -> np.ndarray:
    """Multiply the predicate with a diagonal of ``outer(s, o) ± outer(o, s)``.

    The sum meets its symmetric axes, and the difference its others. On random axes, the
    diagonals of two products have about the cosine of the whole products.
    """
    pairs, crossed = s * np.roll(o, 1, axis=1), o * np.roll(s, 1, axis=1)
    n = _REPEATS * SYMMETRIC_AXES // 2
    pairs[:, :n] += crossed[:, :n]
    pairs[:, n:] -= crossed[:, n:]
    for half in np.split(pairs.view(s.real.dtype), [2 * n], axis=1):
        half *= (np.vecdot(half, half) / half.shape[1] + 1e-6)[:, None] ** -0.5
    pairs *= v
    return unit_rows(pairs.view(s.real.dtype))


def _of_strings(
    P: Phrases, slot: str, compute: Callable[[Phrases], Sequence[np.ndarray]]
) -> list[np.ndarray]:
    """Give each phrase the rows of its string, which all of a call's batches share."""
    slots, codes = P.slots(slot), P.codes[slot]
    own = "verb" if slot == "verb" else "subject"

    def computed(codes: np.ndarray) -> Sequence[np.ndarray]:
        each = P[np.zeros(len(codes), int)].with_codes(**{own: codes})
        return compute(replace(each, slot_vectors={}))

    if not 0 < len(slots.written) == len(P.vocabulary(slot)):  # a model's own words
        used, codes = np.unique(codes, return_inverse=True)
        return [rows[codes] for rows in computed(used)]
    if (key := (compute, P.table, P.verb_model)) not in slots.memo:
        every = np.arange(len(slots.written))
        slots.memo[key] = computed(
            every if slot == "verb" else np.append(every, ABSENT_ID)
        )
    return [rows[codes] for rows in slots.memo[key]]


def _arguments(P: Phrases) -> tuple[np.ndarray, np.ndarray]:
    """Return each subject's word vector, and the complex code of all its words."""
    table, heads = P.word_table, P.vectors("subject", absent=0)
    read = argument_terms(P, P.codes["subject"].tolist())
    terms, weights = weight_matrix([each.words for each in read])
    if not P.arguments.has_stand_ins:  # which leaves unknown words out
        weights = sparse.csr_array(
            weights * np.array([term.part >= 0 for term in terms])
        )
    vectors = term_vectors(terms, table)
    vectors -= vectors.any(axis=1, keepdims=True) * table.mean_noun
    meanings = unit_rows(weights @ unit_rows(vectors)) + rescaled_rows(
        heads, _HEAD_WEIGHT
    )
    codes = unit_rows(meanings) @ hashed_signs(
        "arguments", table.n_columns, 2 * _CODE_SIZE
    )

    initials = ["".join(t.key[0] for t in e.words) * (len(e.words) > 2) for e in read]
    spellings = unit_rows(_spellings([term.key for term in terms], weights))
    spellings += _INITIALS_WEIGHT * _spellings(
        initials, sparse.eye_array(len(read), dtype="f")
    )
    # A common word, such as "they", leaves much of the argument open.
    precision = (weights * weights).sum(axis=1).clip(max=1)[:, None] ** 1.5
    codes += codes.shape[1] ** 0.5 * precision * unit_rows(spellings)
    openness = np.where(precision > 0, _MOST_OPEN * (1 - precision), 1)
    codes = rescaled_rows(codes, np.sqrt(_CODE_SIZE * (1 - openness[:, 0])))
    codes[:, ::2] += np.sqrt(openness)
    codes = codes.view(np.result_type(codes, 1j))
    if len(marked := np.flatnonzero([len(each.marks) for each in read])):
        codes[marked] *= _turns([read[i].marks for i in marked])
    return heads, codes


def _predicates(P: Phrases) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each predicate's word vector, its complex code and its symmetric axes."""
    table, slots, own = P.word_table, P.predicates, P.verb_model.predicate_vectors(P)
    own[~own.any(axis=1)] = 1
    codes = unit_rows(own).view(np.result_type(own, 1j)).repeat(_REPEATS, axis=1)
    marks, is_new = [], P.ids("verb", table.verbs) == UNKNOWN_ID
    for code, new in zip(P.codes["verb"].tolist(), is_new.tolist(), strict=True):
        found = {P.verbs[code]: _UNKNOWN_WORD} if new else {}
        if reading := slots.active[min(code, len(slots.readings))]:
            found = dict.fromkeys(reading.rest, _OTHER_WORD) | found
            found |= dict.fromkeys(reading.unknown, _UNKNOWN_WORD)
            found |= {f"<{kind}>": _HEDGE for kind in reading.modality.split()}
        marks.append(list(found.items()))
    vectors = P.vectors("verb") if table.verbs else np.zeros((len(P), table.n_columns))
    symmetric = own[:, :SYMMETRIC_AXES] * (PREDICATE_AXES / SYMMETRIC_AXES) ** 0.5
    return vectors.astype(own.dtype), codes * _turns(marks), symmetric


def _own_prepositions(P: Phrases, slot: str) -> list[list[tuple[str, float]]]:
    """Mark the *before* of (moved in, before 1950), which is not the predicate's."""
    marks = []
    for code, verb in zip(
        P.codes[slot].tolist(), P.codes["verb"].tolist(), strict=True
    ):
        word = getattr(P.arguments.readings[code], "preposition", "")
        predicate = "".join(P.predicates.written[verb : verb + 1]).lower()
        marks.append([(word, 1.0)] * (word.islower() and not predicate.endswith(word)))
    return marks


def _spellings(words: list[str], weights: sparse.csr_array) -> np.ndarray:
    """Add up hashed trigrams of letters, which a word's other spellings share."""
    trigrams, counts = weight_matrix(
        [[(f"<{word}>"[i : i + 3], 1) for i in range(len(word))] for word in words]
    )
    sizes = np.diff(counts.indptr)
    counts.data /= np.sqrt(2 * _CODE_SIZE * sizes.repeat(sizes))
    return weights @ counts @ _hashed(trigrams, 2 * _CODE_SIZE)


def _turns(marks: Sequence[Sequence[Any]]) -> np.ndarray:
    """Turn each complex axis by hashed angles, whose deviation is a mark's weight.

    A mark of weight w multiplies the cosine with an unmarked code by ``exp(-w² / 2)``.
    """
    terms, weights = weight_matrix(marks)
    angles = weights @ _hashed(terms, _CODE_SIZE)
    return np.cos(angles) + 1j * np.sin(angles)


def _hashed(terms: list[Any], size: int) -> np.ndarray:
    """Hash each term's key to a row whose values have a variance of one."""
    digests = np.array([hashed_integers(term[0], size // 4) for term in terms], "<u4")
    return digests.view(np.int8).reshape(-1, size) / np.float32(128 / 3**0.5)
