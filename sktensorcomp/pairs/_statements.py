"""Comparing phrases slot with slot, and joining the slots' relations by natural logic.

docs/model.md has the rules.
"""

from collections.abc import Callable
from hashlib import shake_128
from typing import Any, NamedTuple

import numpy as np

from .._utils import number_distinct, unit_rows
from ..core import ARGUMENTS, SLOTS, Phrases
from ..reading import own_prepositions
from ._arguments import Arguments
from ._groups import best_of_each, chunks, quantize_int8
from ._networks import Networks
from ._predicates import Predicates

RELATIONS = ("contradicts", "entailed", "entails", "same", "unrelated")
_SKETCH_SIZE, _PREDICATE_WEIGHT = 128, 0.6
_PAIRS_PER_BATCH = 1024  # whose vectors fit in the processor's cache
_FAR_BETTER = 0.8  # in the sum of two arguments' probabilities
_OTHER_MODALITY = 0.2  # what is left of the probability that one phrase implies another
_WEAK_MODALITIES = {"ability", "possibility"}  # which follow from what is or will be so


class Comparison(NamedTuple):
    """The probabilities of ``RELATIONS`` for n pairs of phrases."""

    phrases: np.ndarray  # (n, 5)
    slots: np.ndarray  # (n, 3, 5): for the first phrase's slots, in their written order
    crossed: np.ndarray  # (n,): whether its written subject is the second's object


class Statements:
    """Read phrases, as the positions of their distinct arguments and predicates."""

    def __init__(self, P: Phrases, networks: Networks) -> None:
        self.phrases = P
        used, self.verbs = np.unique(P.codes["verb"], return_inverse=True)
        self.predicates = Predicates(P.each("verb", used), networks)

        # "No student failed to pass" is no plain denial.
        n_denials = sum(P.flags("negated", slot).astype(int) for slot in SLOTS)
        words = np.full((2, len(P)), "", object)
        for own, slot in zip(words, ARGUMENTS, strict=True):
            rows = P.flags("preposition", slot)
            own[rows] = own_prepositions(P[rows], slot)
            own[P.flags("negated", slot) & (n_denials > 1)] = "<denied>"
        codes = np.concatenate([P.codes[slot] for slot in ARGUMENTS]).tolist()
        distinct, ids = number_distinct(zip(codes, words.ravel().tolist(), strict=True))
        codes, openings = zip(*distinct, strict=True)
        self.arguments = Arguments(P, np.array(codes), openings, networks)

        is_turned, ids = self.predicates.is_turned[self.verbs], ids.reshape(2, -1)
        self.subjects, self.objects = np.where(is_turned, ids[::-1], ids)
        self.is_swapped = P.flags("swapped") != is_turned  # from the written order
        self.is_denied = P.negated

    def digests(self) -> np.ndarray:
        """Hash the phrases, so that those that are read alike are equal."""
        nouns, predicates = self.arguments.keys, self.predicates
        verbs = list(zip(predicates.keys, predicates.modalities, strict=True))
        columns = self.subjects, self.verbs, self.objects, self.is_denied
        texts = (
            ascii((nouns[s], verbs[v], nouns[o], is_denied))
            for s, v, o, is_denied in zip(*(c.tolist() for c in columns), strict=True)
        )
        return np.array([shake_128(text.encode()).digest(16) for text in texts], "S16")

    def sketches(self) -> np.ndarray:
        """Sketch the phrases for ``Neighbors``, with no denials or modalities."""
        nouns = self.arguments.sketches(_SKETCH_SIZE)
        verbs = _PREDICATE_WEIGHT * self.predicates.sketches(_SKETCH_SIZE)
        s, o = nouns[self.subjects], nouns[self.objects]
        phrases = unit_rows(s + verbs[self.verbs] + o)
        return quantize_int8(np.stack([phrases, s, o], axis=1))

    def compare(self, a: np.ndarray, b: np.ndarray) -> Comparison:
        """Compare the phrases in rows ``a`` with those in rows ``b``."""
        n, s, v, o = len(a), self.subjects, self.verbs, self.objects
        # Straight, then crossed.
        first = np.concatenate([s[a], s[a], o[a], o[a]])
        second = np.concatenate([s[b], o[b], o[b], s[b]])
        subjects, objects = np.split(_once(self.arguments.compare, first, second), 2, 1)
        # Mostly the arguments match far better one way, which spares the other.
        matches = (subjects.max(axis=0) + objects.max(axis=0)).reshape(2, n).round(6)
        ways = np.flatnonzero(matches >= matches[::-1] - _FAR_BETTER)
        a, b, crossed = a[ways % n], b[ways % n], ways >= n
        verbs = _once(self.predicates.compare, v[a], v[b], crossed)
        slots = np.stack([subjects[:, ways], verbs, objects[:, ways]], axis=1)
        phrases, slots = self._join(slots, a, b)

        fits = (1 - phrases[:, -1] + matches.ravel()[ways] / 20).round(6)
        rows = best_of_each(ways % n, fits)
        slots, is_swapped = slots[rows], self.is_swapped[a[rows]]
        slots[is_swapped] = slots[is_swapped, ::-1]
        crossed = crossed[rows] ^ is_swapped ^ self.is_swapped[b[rows]]
        return Comparison(phrases[rows], slots, crossed)

    def _join(
        self, slots: np.ndarray, a: np.ndarray, b: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Apply denials and modality to the slots' (implies, is implied, excludes)."""
        forward, backward, excludes = slots
        denies_a, denies_b = self.is_denied[a], self.is_denied[b]
        # A denial conflicts with whatever implies the phrase that it denies.
        agree = np.minimum(forward, backward)
        agree = np.where(denies_a == denies_b, agree, np.where(denies_b, *slots[:2]))
        # It reverses an implication, and follows from its predicate's opposite.
        forward, backward = np.where(denies_a & denies_b, slots[1::-1], slots[:2])
        mixed = denies_a != denies_b
        opposes = excludes[1] * (1 - np.maximum(forward[1], backward[1]))
        forward[1, mixed] = (opposes * denies_b)[mixed]
        backward[1, mixed] = (opposes * denies_a)[mixed]
        excludes = (
            excludes * (1 - np.maximum(forward, backward)) * ~(denies_a | denies_b)
        )
        excludes[1, mixed] = agree[1, mixed]

        kinds, ids = number_distinct(self.predicates.modalities)
        modality_a, modality_b = ids[self.verbs[a]], ids[self.verbs[b]]
        table = np.array([[_modality_factors(x, y) for y in kinds] for x in kinds])
        forward[1] *= table[modality_a, modality_b, 0]
        backward[1] *= table[modality_b, modality_a, 0]
        excludes[1] *= table[modality_a, modality_b, 1]

        same = np.minimum(forward, backward)
        agree[1] = same[1] * table[modality_a, modality_b, 1]
        is_partial = self.arguments.is_partial
        for row in a, b:
            agree[:, is_partial[self.subjects[row]] | is_partial[self.objects[row]]] = 0
        # Exactly one slot must exclude the other's, while the rest agree.
        conflict = (excludes * np.roll(agree, 1, 0) * np.roll(agree, 2, 0)).sum(axis=0)
        whole = (each.prod(axis=0) for each in (forward, backward, same))
        by_slot = _relations(excludes, forward, backward, same).swapaxes(0, 1)
        return _relations(conflict, *whole), by_slot


def _relations(
    conflict: np.ndarray, forward: np.ndarray, backward: np.ndarray, same: np.ndarray
) -> np.ndarray:
    """Return the probabilities of ``RELATIONS``, along a new last axis."""
    rest = (1 - conflict - (forward + backward - same)).clip(0)
    return np.stack([conflict, backward - same, forward - same, same, rest], axis=-1)


def _modality_factors(first: str, second: str) -> tuple[float, float]:
    """Say how far one modality implies another, and how far the two can conflict."""
    is_firm = first in ("", "future", "necessity")
    implies = first == second or (is_firm and second in _WEAK_MODALITIES)
    implies |= (first, second) == ("inability", "")
    # "Might" and "might not" are both true.
    conflict = {first, second} <= {"", "ability", "inability"}
    conflict |= first == second and "possibility" not in first
    return 1 if implies else _OTHER_MODALITY, 1 if conflict else _OTHER_MODALITY


def _once(compare: Callable[..., np.ndarray], *columns: np.ndarray) -> np.ndarray:
    """Compare each distinct pair once, in whichever order it comes."""
    a, b, *flags = columns
    low, high = np.minimum(a, b), np.maximum(a, b)
    keys = 2 * (low * (high.max() + 1) + high) + sum(flags)
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    batches = (first[some] for some in chunks(len(first), _PAIRS_PER_BATCH))
    found: Any = [compare(*(x[rows] for x in (low, high, *flags))) for rows in batches]
    found = np.hstack(found)[:, inverse]
    return np.where(a > b, found[[1, 0, 2]], found)
