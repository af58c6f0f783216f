"""The limits on input, and the reasons for which a sentence is refused."""

import warnings
from collections import Counter
from typing import NamedTuple

import numpy as np

from .._utils import check_option

MAX_BYTES = 1_000_000
MAX_WORDS = 1_000
MAX_TRIPLES = 1_000

# Plain integers, so that kernels can use them. Zero is a sound word.
(
    BAD_ENCODING,
    BAD_FIELDS,
    BAD_ID,
    BAD_HEAD,
    HEAD_CYCLE,
    TOO_MANY_BYTES,
    TOO_MANY_WORDS,
    TOO_MANY_TRIPLES,
) = range(1, 9)

CAUSES = {
    BAD_ENCODING: "not text saved as UTF-8",
    BAD_FIELDS: "not the 10 tab-separated fields of a CoNLL-U line",
    BAD_ID: "the word IDs of the sentence do not run 1, 2, 3, ...",
    BAD_HEAD: "HEAD is neither 0 nor the ID of a word in the sentence",
    HEAD_CYCLE: "the heads form a cycle",
    TOO_MANY_BYTES: f"over the limit of {MAX_BYTES:,} bytes in a line or sentence",
    TOO_MANY_WORDS: f"over the limit of {MAX_WORDS:,} words in a sentence",
    TOO_MANY_TRIPLES: f"over the limit of {MAX_TRIPLES:,} triples in a clause",
}


class Report(NamedTuple):
    """What a user has to be told about one batch."""

    faults: np.ndarray  # the first of each refused sentence
    positions: np.ndarray


class FaultLog:
    """Raises at the first refused sentence, or counts them all for one warning."""

    def __init__(self, on_error: str) -> None:
        check_option(on_error, "on_error", ("raise", "skip"))
        self._skips = on_error == "skip"
        self._counts: Counter[int] = Counter()
        self._first_places: dict[int, str] = {}

    def record(self, place: str, report: Report) -> None:
        positions, faults = report.positions.tolist(), report.faults.tolist()
        for position, fault in zip(positions, faults, strict=True):
            if not self._skips:
                raise ValueError(
                    f"{place} {position}: {CAUSES[fault]}. Correct it, or pass "
                    "on_error='skip' to leave such sentences out."
                )
            self._counts[fault] += 1
            self._first_places.setdefault(fault, f"{place} {position}")

    def summary(self) -> str:
        causes = "; ".join(
            f"{CAUSES[fault]} ({count:,}, first at {self._first_places[fault]})"
            for fault, count in self._counts.most_common()
        )
        return f"Skipped {self._counts.total():,} sentence(s): {causes}."

    def warn(self) -> None:
        if self._counts:
            warnings.warn(self.summary(), UserWarning, stacklevel=4)
