"""Saying which words were not found."""

import warnings
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from .._utils import check_option
from ..core import ABSENT_ID, UNKNOWN_ID, Phrases

_MAX_LISTED = 10


class Unknown(NamedTuple):
    """The unknown words of some phrases."""

    words: set[str]  # each with its part of speech
    rows: np.ndarray  # which phrases have one
    has_stand_ins: bool  # whether each was given a vector of its own


def check_handle_unknown(handle_unknown: str) -> None:
    """Refuse a policy that does not exist."""
    if isinstance(handle_unknown, str) and handle_unknown == "subword":
        raise ValueError(
            "handle_unknown='subword' belongs to the step that reads the words. Set it "
            "on SVOVectorizer or WordLookup."
        )
    check_option(handle_unknown, "handle_unknown", ("warn", "ignore", "error"))


def unknown_in_slot(
    phrases: Phrases, slot: str, ids: np.ndarray
) -> dict[int, tuple[str, ...]]:
    """Map the code of each string that has unknown words to those."""
    words, slots = phrases.vocabulary(slot), phrases.slots(slot)
    codes = phrases.codes[slot]
    missing = set(codes[ids == UNKNOWN_ID].tolist())
    found: dict[int, tuple[str, ...]] = {code: (words[code],) for code in missing}
    if slots.readings:
        for code in np.unique(codes[(codes >= 0) & (ids != ABSENT_ID)]).tolist():
            if reading := slots.active[code]:
                # A head with no noun's row may still be a known adjective, and a
                # relation such as have_spouse is made of known words.
                is_verb = slot == "verb" and "_" not in reading.word
                own = found.get(code, ()) if is_verb else ()
                found[code] = tuple(dict.fromkeys((*own, *reading.unknown)))
    if phrases.graph is not None:  # which knows its own strings
        for code in np.unique(codes[phrases.graph.ids(phrases, slot) >= 0]).tolist():
            found.pop(code, None)
    return {code: some for code, some in found.items() if some}


def unknown_words(phrases: Phrases, *ids: Mapping[str, np.ndarray]) -> Unknown:
    """Find the words of some slots that the table lacks, or that these ids do."""
    words, rows = set(), np.zeros(len(phrases), dtype=bool)
    for slot, found in (item for each in ids for item in each.items()):
        if by_code := unknown_in_slot(phrases, slot, found):
            words |= {_listed(word, slot) for some in by_code.values() for word in some}
            rows |= np.isin(phrases.codes[slot], list(by_code))
    return Unknown(words, rows, phrases.arguments.has_stand_ins)


def unknown_heads(phrases: Phrases, ids: Mapping[str, np.ndarray]) -> Unknown:
    """Find only the words that these ids mark as unknown."""
    words, rows = set(), np.zeros(len(phrases), dtype=bool)
    for slot, found in ids.items():
        if np.count_nonzero(missing := found == UNKNOWN_ID):
            words |= {_listed(word, slot) for word in set(phrases[missing].words(slot))}
            rows |= missing
    return Unknown(words, rows, False)


def _listed(word: str, slot: str) -> str:
    return f"{word!r:.40} ({'verb' if slot == 'verb' else 'noun'})"


def report_unknown(
    unknown: Unknown, handle_unknown: str, consequence: str | None = None
) -> None:
    """Warn or raise, once for all the words."""
    words, rows, has_stand_ins = unknown
    is_handled = has_stand_ins and handle_unknown != "error"
    if not words or is_handled or handle_unknown == "ignore":
        return
    listed = ", ".join(sorted(words)[:_MAX_LISTED])
    listed += ", ..." * (len(words) > _MAX_LISTED)
    found = f"{len(words):,} unknown word{'s' * (len(words) > 1)}: {listed}."
    percent = 100 * rows.mean()
    share = f"This affects {rows.sum():,} of {len(rows):,} rows ({percent:.3g}%)."
    if handle_unknown == "error":
        raise ValueError(
            f"{found} Use a corpus that has them, or set handle_unknown to 'warn' or "
            f"'ignore'. {share}"
        )
    if consequence is None:
        consequence = "The mean vector or matrix stands in for each"
        share += " With handle_unknown='subword', each gets a vector of its own."
    warnings.warn(
        f"{found} {consequence}; handle_unknown='ignore' silences this. {share}",
        UserWarning,
        stacklevel=2,
    )
