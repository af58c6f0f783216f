"""The default composition, in which all three slots multiply.

docs/model.md has its formulas and reasons.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from .._utils import (
    by_batches,
    hashed_integers,
    projected,
    rescaled_rows,
    row_sums,
    scale_sparse_rows,
    unit_rows,
)
from ..base import PREDICATE_AXES, SYMMETRIC_AXES, Block
from ..core import ABSENT_ID, ARGUMENTS, UNKNOWN_ID, Phrases
from ..reading import argument_terms, own_prepositions, term_vectors, weight_matrix

# Saved models rely on these, so other values need another method.
_REPEATS = 3  # of the predicate's axes in the block "product"
_CODE_SIZE = _REPEATS * PREDICATE_AXES // 2  # in complex numbers
_NOUN_AXES, _TRIGRAM_BITS = 32, 12
_SUBJECT_WEIGHT, _VERB_WEIGHT = 0.55, 1.1  # beside the object
_SATURATION = 0.7, 1.5
_COSINE_SLOPE, _PLAUSIBILITY_SCALE = 3.0, 10.0
# In an argument's code, beside the meaning of its words.
_HEAD_WEIGHT, _SPELLING_WEIGHT, _INITIALS_WEIGHT, _MAX_OPENNESS = 0.2, 1.1, 0.75, 0.8
_FLATTENING = 0.25  # of the words' weights: the common "north" still makes North Korea
# The weights of a predicate's hashed features.
_HEDGE, _OTHER_WORD, _UNKNOWN_WORD, _IDENTIFIER = 0.8, 0.35, 0.7, 1.4
_GRAPH_SHARE = 0.35  # of a string's code, at most, for what a GraphAdapter learned


def fact_blocks(P: Phrases) -> dict[str, Block]:
    """Describe the blocks of ``facts``, which have a length of about one."""
    table = P.word_table
    K, R = table.n_columns, P.verb_model.noun_space(table).shape[1]

    # The axes are whitened or turned at random, so no one of them names a kind of noun.
    def block(size: int, weight: float, label: str, slots: tuple = ARGUMENTS) -> Block:
        return Block((size,), weight, dict.fromkeys(slots, label), rescaled=False)

    return {
        "product": block(2 * _CODE_SIZE, 1.0, "<subject times predicate times object>"),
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
    (s, s_code), (o, o_code) = (P.by_string(slot, _arguments) for slot in ARGUMENTS)
    v, predicate, phases = P.by_string("verb", _predicates)
    # Two equal codes would leave a bare verb no direction.
    _rotate_rows(o_code, P.codes["object"] == ABSENT_ID, "<absent>", 2)
    for slot, codes in zip(ARGUMENTS, (s_code, o_code), strict=True):
        if (rows := P.flags("preposition", slot)).any():
            features = [
                [(word, 1.0)] * bool(word) for word in own_prepositions(P[rows], slot)
            ]
            codes[rows] = _phase_rotation(features)(codes[rows], slice(None))
    # No more than a hedge: to be awarded a medal is to receive it.
    _rotate_rows(phases, P.false_agents, "<no agent>", _HEDGE)
    phases[denied := P.negated] *= -1

    heads = replace(P, slot_vectors={"subject": s, "object": o})
    s = _SUBJECT_WEIGHT * s
    blocks = context(heads, s, v, o, _SATURATION, _NOUN_AXES)
    R = blocks["roles"].shape[1]
    axes = slice(R) if R <= _CODE_SIZE else np.arange(R) % _CODE_SIZE
    pairs = np.multiply(s_code[:, axes], o_code[:, axes], order="C")
    pairs *= phases[:, axes]
    pairs *= blocks["roles"] / (abs(pairs) + 1e-6)
    phases *= predicate.view(phases.dtype).repeat(_REPEATS, axis=1)
    return blocks | {
        "product": _product(s_code, phases, o_code),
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
    fillers, blocks, fits = P.without_false_agents(), {}, []
    roles: Any = 0
    for slot, x in zip(ARGUMENTS, (s, o), strict=True):
        role, nouns, fit = P.verb_model.fill_role(fillers, slot)
        # A role with little evidence stays short, and so says little.
        evidence, length = np.sqrt(np.vecdot(role, role)), np.sqrt(np.vecdot(x, x))
        confidence = (evidence / (evidence + saturation[0])) ** saturation[1]
        roles += rescaled_rows(role, length * confidence)
        blocks[slot] = rescaled_rows(nouns[:, :n_axes], 1)
        fits.append(fit)
    model = P.verb_model
    if P.graph is not None:  # on the verb step's scale
        scores = P.graph.plausibility(P) / model.log_odds_per_unit + model.even_odds
    else:
        scores = model.plausibility(fillers)
    fits.append(np.tanh(scores / _PLAUSIBILITY_SCALE))
    s, v, o = (rescaled_rows(x, 1) for x in (s, v, o))
    cosines = np.stack([np.vecdot(s, v), np.vecdot(v, o), np.vecdot(s, o)], axis=1)
    blocks["affinities"] = np.tanh(_COSINE_SLOPE * cosines)
    return blocks | {"roles": roles, "fits": np.stack(fits, axis=1)}


def _rotate_rows(codes: np.ndarray, rows: np.ndarray, key: str, weight: float) -> None:
    if rows.any():
        rotate = _phase_rotation([[(key, weight)]])
        codes[rows] *= rotate(np.ones_like(codes[:1]), slice(None))


def _product(s: np.ndarray, v: np.ndarray, o: np.ndarray) -> np.ndarray:
    """Multiply the predicate with a diagonal of ``outer(s, o) ± outer(o, s)``.

    The sum meets its symmetric axes, and the difference its others. On random axes, the
    diagonals of two products have about the cosine of the whole products.
    """
    pairs, crossed = _times_previous(s, o), _times_previous(o, s)
    n = _REPEATS * SYMMETRIC_AXES // 2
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


def _arguments(P: Phrases, slot: str) -> Sequence[np.ndarray]:
    """Return each argument's word vector, and the complex code of all its words."""
    read = argument_terms(P, P.codes[slot].tolist())
    terms, weights = weight_matrix([each.terms for each in read])
    is_plain = [bool(t.weight) and not (t.is_number or t.is_contrast) for t in terms]
    may_rotate = row_sums(weights, ~np.array(is_plain, bool)[weights.indices]).tolist()
    rotate = _phase_rotation(
        [
            x.exact_features if may or x.others else ()
            for x, may in zip(read, may_rotate, strict=True)
        ]
    )
    weights.eliminate_zeros()
    keys = [term.key for term in terms]
    is_known = np.array([term.part >= 0 for term in terms], bool)
    initials = _initials(keys, weights)
    # The head's vector may know what the words do not: an encoder's, or a whole name's.
    head_weights = np.where(weights @ ~is_known, 1, _HEAD_WEIGHT)
    if not P.arguments.has_stand_ins:  # which leaves unknown words out
        weights.data *= is_known[weights.indices]
    # A common word, such as "they", leaves much of the argument open.
    precision = row_sums(weights, weights.data**2).clip(max=1) ** 1.5
    openness = np.where(precision > 0, _MAX_OPENNESS * (1 - precision), 1)
    weights.data **= _FLATTENING

    letters = np.frombuffer("".join(keys).encode("utf-32-le"), "<u4")
    trigrams = _trigrams(letters, np.array([*map(len, keys)], int))
    spellings = scale_sparse_rows(weights @ trigrams, 1) + _INITIALS_WEIGHT * initials
    scale_sparse_rows(spellings, _SPELLING_WEIGHT * precision)
    (vectors,) = by_batches(
        lambda i: [term_vectors(terms[i], P.word_table)], len(terms)
    )

    def encode(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        heads = P[rows].vectors(slot, absent=0)
        meanings = unit_rows(weights[rows] @ vectors)
        meanings += rescaled_rows(heads, head_weights[rows])
        codes = projected(unit_rows(meanings), "arguments", 2 * _CODE_SIZE)
        codes += projected(spellings[rows], "trigrams", 2 * _CODE_SIZE)
        unit_rows(codes, np.sqrt(_CODE_SIZE * (1 - openness[rows])))
        codes = codes.view(np.result_type(codes, 1j))
        codes += np.sqrt(openness[rows, None]).astype(codes.dtype)
        rotate(codes, rows)
        # After the rotation, which leaves two ids nothing in common.
        if P.graph is not None:
            learned = _GRAPH_SHARE**0.5 * P.graph.directions(P[rows], slot)
            codes *= np.sqrt(1 - np.vecdot(learned, learned))[:, None]
            learned = projected(learned, "entities", 2 * _CODE_SIZE) * _CODE_SIZE**0.5
            codes += learned.view(np.complex64)
        return heads, codes

    return by_batches(encode, len(P))


def predicate_axes(P: Phrases) -> tuple[np.ndarray, np.ndarray]:
    """Return each predicate's word vector, and its own unit vector."""
    table = P.word_table
    shape = len(P), table.n_columns
    words = P.vectors("verb") if table.verbs else np.zeros(shape, table.dtype)
    own = projected(rescaled_rows(words, 1), "predicates", PREDICATE_AXES)
    own = P.verb_model.predicate_vectors(P, own) if P.verb_model else own
    own[~own.any(axis=1)] = 1
    return words, unit_rows(own)


def _predicates(P: Phrases, slot: str) -> tuple[np.ndarray, ...]:
    """Return each predicate's two vectors, and its phase rotations."""
    plain, slots = replace(P, graph=None), P.predicates
    words, own = by_batches(lambda rows: predicate_axes(plain[rows]), len(P))
    features, unknowns = [], []
    is_new = P.ids(slot, P.word_table.verbs) == UNKNOWN_ID
    for code, new in zip(P.codes[slot].tolist(), is_new.tolist(), strict=True):
        found, unknown = {}, [P.verbs[code]] * new
        if reading := slots.active[min(code, len(slots.readings))]:
            found = dict.fromkeys(reading.rest, _OTHER_WORD)
            found |= {f"<{kind}>": _HEDGE for kind in reading.modality.split()}
            unknown += reading.unknown
        features.append(found)
        unknowns.append(unknown)
    doubts = [1.0] * len(P)
    if P.graph is not None:
        words = P.vectors(slot) if P.word_table.verbs else words
        doubts = _add_learned(own, P.graph.directions(P, slot), [*map(bool, unknowns)])
    for found, unknown, doubt in zip(features, unknowns, doubts, strict=True):
        for word in unknown * slots.has_stand_ins:
            # The pieces of an identifier, such as P31, mean nothing.
            is_id = any(map(str.isdigit, word))
            found[word] = doubt * (_IDENTIFIER if is_id else _UNKNOWN_WORD)
    rotate = _phase_rotation([found.items() for found in features])
    dtype = np.result_type(own, 1j)
    (phases,) = by_batches(
        lambda i: [rotate(np.ones((len(own[i]), _CODE_SIZE), dtype), i)], len(P)
    )
    return words, own, phases


def _add_learned(own: np.ndarray, learned: np.ndarray, is_opaque: list[bool]) -> Any:
    """Blend in a graph's embeddings, in place; return one minus their weight."""
    confidence = np.sqrt(np.vecdot(learned, learned))
    # A converse is the conjugate. Where the words say nothing, the graph says all.
    real = projected(learned[:, ::2], "real", SYMMETRIC_AXES)
    rest = projected(learned[:, 1::2], "imaginary", PREDICATE_AXES - SYMMETRIC_AXES)
    shares = np.where(is_opaque, 1, _GRAPH_SHARE)[:, None]
    own += shares * (np.hstack([real, rest]) - confidence[:, None] * own)
    unit_rows(own)
    return (1 - confidence).tolist()


def _phase_rotation(features: Sequence[Any]) -> Callable[[np.ndarray, Any], np.ndarray]:
    """Make a function that rotates codes in place, by some rows' hashed features.

    An axis rotates by a hashed angle whose deviation is the feature's weight w. That
    multiplies the cosine with the plain code by ``exp(-w² / 2)``.
    """
    terms, weights = weight_matrix(features)
    digests = np.array([hashed_integers(t[0], _CODE_SIZE // 4) for t in terms], "<u4")
    by_term = digests.view(np.int8).reshape(-1, _CODE_SIZE) / np.float32(128 / 3**0.5)
    has_features, positions = np.diff(weights.indptr) > 0, np.arange(len(features))

    def rotate(codes: np.ndarray, rows: Any) -> np.ndarray:
        if (rotated := has_features[rows]).any():
            angles = weights[positions[rows][rotated]] @ by_term
            phases = np.empty(angles.shape, np.complex64)
            phases.real, phases.imag = np.cos(angles), np.sin(angles)
            codes[rotated] *= phases
        return codes

    return rotate


def _initials(keys: list[str], words: sparse.csr_array) -> sparse.csr_array:
    """Spell the acronym of each string that has several words."""
    letters = np.array([ord(key[:1] or " ") for key in keys], np.uint32)[words.indices]
    is_long = (sizes := np.diff(words.indptr)) > 1
    return _trigrams(letters[is_long.repeat(sizes)], sizes * is_long)


def _trigrams(letters: np.ndarray, sizes: np.ndarray) -> sparse.csr_array:
    """Hash each letter with its neighbours, for words of these sizes that lie in a row.

    A word's other spellings share most of those trigrams. Rows have a length of one.
    """
    starts = np.append(0, sizes.cumsum())
    before, after = np.zeros((2, len(letters)), np.uint32)
    before[1:], after[:-1] = letters[:-1], letters[1:]
    before[starts[:-1][sizes > 0]] = after[starts[1:][sizes > 0] - 1] = 0
    keys: Any = 0
    for each in before, letters, after:
        keys = (keys ^ keys >> 15 ^ each) * np.uint32(0x9E3779B1)
    cells = (
        sizes.repeat(sizes).astype(np.float32) ** -0.5,
        keys >> 32 - _TRIGRAM_BITS,
        starts,
    )
    return sparse.csr_array(cells, (len(sizes), 2**_TRIGRAM_BITS))
