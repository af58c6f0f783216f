"""Tell a user which sentences were refused, and why a source gave nothing."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from .._utils import check_option
from ._faults import CAUSES
from ._labels import (
    BE,
    NAME,
    NOUN,
    PASSIVE_SUBJECT,
    SUBJECT,
    UNTAGGED,
    VERB,
    is_known_label,
)
from ._parse import Parse, in_sound_sentence

_MAX_LISTED = 3


class Report(NamedTuple):
    """What a user may have to be told about one batch."""

    faults: np.ndarray  # the first of each refused sentence
    positions: np.ndarray
    census: Counter[str]  # of the sound sentences
    strange_labels: Counter[str]


def report_on(parse: Parse, fault: np.ndarray, n_results: int) -> Report:
    """`fault` is that of the sentences, with what the rules have added."""
    sentences = parse.sentences
    faulty = np.flatnonzero(fault)
    sentence = np.searchsorted(sentences.bounds, faulty, side="right")
    faulty = faulty[np.unique(sentence, return_index=True)[1]]

    is_sound = in_sound_sentence(sentences.bounds, fault)
    tags = np.bincount(parse.tag[is_sound], minlength=UNTAGGED + 1).tolist()
    census = Counter(
        words=sum(tags),
        untagged=tags[UNTAGGED],
        nouns_and_verbs=tags[NOUN] + tags[NAME] + tags[VERB] + tags[BE],
        subjects=int(np.isin(parse.relation, (SUBJECT, PASSIVE_SUBJECT)).sum()),
        results=n_results,
    )
    labels = np.bincount(sentences.deprel[is_sound & (parse.head >= 0)])
    strange = Counter(
        {
            sentences.strings[index]: int(labels[index])
            for index in np.flatnonzero(labels).tolist()
            if not is_known_label(parse.words[index])
        }
    )
    return Report(fault[faulty], sentences.position[faulty], census, strange)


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

    def messages(self) -> list[str]:
        causes = "; ".join(
            f"{CAUSES[fault]} ({count:,}, first at {self._first_places[fault]})"
            for fault, count in self._counts.most_common()
        )
        return [f"Skipped {self._counts.total():,} sentence(s): {causes}."] * bool(
            causes
        )


class Goal(NamedTuple):
    """What is sought, and what to say if readable sentences have none of it."""

    name: str
    advice: str | None


class YieldLog:
    """Refuses a file whose tags or labels the rules cannot read, or warns of it."""

    def __init__(self, goal: Goal | None, on_error: str) -> None:
        self._goal, self._skips = goal, on_error == "skip"
        self._total: Counter[str] = Counter()
        self._census: Counter[str] = Counter()
        self._strange_labels: Counter[str] = Counter()
        self._unreadable: list[str] = []

    def record(self, report: Report) -> None:
        self._census += report.census
        self._strange_labels += report.strange_labels

    def close(self, source: str) -> None:
        """Judge what was recorded since the last call."""
        if self._goal and (cause := self._cause()):
            n_words = self._census["words"]
            message = f"Found no {self._goal.name} in {n_words:,} words of {source}"
            self._unreadable.append(f"{message}: {cause}")
            if not self._skips:
                raise ValueError(self._unreadable[0])
        self._total += self._census
        self._census, self._strange_labels = Counter(), Counter()

    def messages(self) -> list[str]:
        if self._unreadable:
            first, *others = self._unreadable
            return [first + f" {len(others):,} more file(s) failed." * bool(others)]
        goal, n_words = self._goal, self._total["words"]
        if goal and goal.advice and n_words and not self._total["results"]:
            return [f"Found no {goal.name} in {n_words:,} words. {goal.advice}"]
        return []

    def _cause(self) -> str | None:
        census = self._census
        # Other schemes share some labels, such as OBJ, so may give a few results.
        n_tolerated = census["words"] // 4 if census["results"] else 0
        if self._strange_labels.total() > n_tolerated and not census["subjects"]:
            commonest = self._strange_labels.most_common(_MAX_LISTED)
            listed = ", ".join(f"{label!r:.30}" for label, _ in commonest)
            return (
                f"it has {listed} in place of the dependency labels of UD or of "
                "spaCy's English. Convert it to UD, or parse it with a UD parser."
            )
        if census["untagged"] and not census["nouns_and_verbs"]:
            return (
                "neither its UPOS nor its XPOS column holds universal or Penn "
                "Treebank parts of speech. Tag it, or convert its tags to UPOS."
            )
        return None
