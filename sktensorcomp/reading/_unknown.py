"""Saying which words were not found."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

import numpy as np

from .._utils import check_option
from ..core import ABSENT_ID, UNKNOWN_ID, Phrases

_MAX_LISTED, _MAX_COUNTED = 10, 100_000


class Unknown(NamedTuple):
    """The unknown words of some phrases."""

    words: set[str]  # each with its part of speech
    rows: np.ndarray  # which phrases have one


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
    return Unknown(words, rows)


def unknown_heads(phrases: Phrases, ids: Mapping[str, np.ndarray]) -> Unknown:
    """Find only the words that these ids mark as unknown."""
    words, rows = set(), np.zeros(len(phrases), dtype=bool)
    for slot, found in ids.items():
        if np.count_nonzero(missing := found == UNKNOWN_ID):
            words |= {_listed(word, slot) for word in set(phrases[missing].words(slot))}
            rows |= missing
    return Unknown(words, rows)


def _listed(word: str, slot: str) -> str:
    return f"{word!r:.40} ({'verb' if slot == 'verb' else 'noun'})"


class Tally:
    """The unknown words of many blocks of phrases, in bounded memory."""

    def __init__(self) -> None:
        self.words: set[str] = set()
        self.n_affected = self.n_rows = 0

    def add(self, unknown: Unknown) -> None:
        """Count some phrases."""
        self._add(unknown.words, int(unknown.rows.sum()), len(unknown.rows))

    def merge(self, other: "Tally") -> None:
        """Count what another tally did."""
        self._add(other.words, other.n_affected, other.n_rows)

    def _add(self, words: set[str], n_affected: int, n_rows: int) -> None:
        if len(self.words) <= _MAX_COUNTED:
            self.words |= words
        self.n_affected += n_affected
        self.n_rows += n_rows

    def report(self, handle_unknown: str, consequence: str | None = None) -> None:
        """Warn or raise, once for all the words. A warning may wait in ``tallied``."""
        if handle_unknown == "warn" and (outer := _open_tally.get(None)):
            return outer.merge(self)
        if not (n := len(self.words)) or handle_unknown == "ignore":
            return
        listed = ", ".join(sorted(self.words)[:_MAX_LISTED]) + ", ..." * (
            n > _MAX_LISTED
        )
        number = f"{n:,}" if n <= _MAX_COUNTED else f"Over {_MAX_COUNTED:,}"
        found = f"{number} unknown word{'s' * (n > 1)}: {listed}."
        share = f"This affects {self.n_affected:,} of {self.n_rows:,} rows"
        share += f" ({100 * self.n_affected / self.n_rows:.3g}%)."
        if handle_unknown == "error":
            raise ValueError(
                f"{found} Use a corpus that has them, or set handle_unknown to 'warn' "
                f"or 'ignore'. {share}"
            )
        if consequence is None:
            consequence = "The mean vector or matrix stands in for each"
            share += " With handle_unknown='subword', each gets a vector of its own."
        warnings.warn(
            f"{found} {consequence}; handle_unknown='ignore' silences this. {share}",
            UserWarning,
            stacklevel=3,
        )


_open_tally: ContextVar[Tally] = ContextVar("tally")


@contextmanager
def tallied() -> Iterator[Tally]:
    """Collect this thread's warnings about unknown words, in place of giving them."""
    token = _open_tally.set(tally := Tally())
    try:
        yield tally
    finally:
        _open_tally.reset(token)


@contextmanager
def one_warning() -> Iterator[None]:
    """Join the block's warnings about unknown words, and give them at its end."""
    with tallied() as tally:
        yield
    tally.report("warn")


def is_reported(phrases: Phrases, handle_unknown: str) -> bool:
    """Tell whether unknown words matter: those with vectors of their own do not."""
    is_handled = phrases.arguments.has_stand_ins or handle_unknown == "ignore"
    return handle_unknown == "error" or not is_handled


def report_unknown(
    unknown: Unknown, handle_unknown: str, consequence: str | None = None
) -> None:
    """Warn or raise, once for all the words."""
    (tally := Tally()).add(unknown)
    tally.report(handle_unknown, consequence)
