"""Run the tasks through joblib, and report on input that could not be read."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby, islice
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs

from .._utils import check_option, progress
from . import _labels as codes
from ._clauses import Clauses, find_clauses
from ._conllu import DEPREL, MAX_TRIPLES, NONE
from ._parse import Parse, is_one_of, read_parse
from ._sources import File, Task

# Rules return a result, the number of triples or phrases in it, and the verbs whose
# clauses are over MAX_TRIPLES.
Rules = Callable[[Parse], tuple[Any, int, np.ndarray]]
_TASKS_PER_WORKER = 4
_TOLERATED_WORDS = 20  # up to this many unreadable words give no warning
_FOREIGN_TAGS = (
    "neither its UPOS nor its XPOS column holds universal or Penn Treebank parts of "
    "speech. Tag it, or convert its tags to UPOS."
)


class Goal(NamedTuple):
    """The name of what is extracted, and the advice to give if none is found."""

    name: str
    advice: str
    is_required: bool = False  # whether finding none is an error


class _Outcome(NamedTuple):
    result: Any
    faults: list[tuple[int, str]]  # the position and cause for each refused sentence
    counts: Counter[str]  # of words, nouns, results and so on
    unknown_labels: Counter[str]


def read_batches(
    tasks: Iterable[Task],
    total: int | None,
    rules: Rules,
    *,
    goal: Goal,
    on_error: str,
    n_jobs: int | None,
    verbose: bool,
) -> Iterator[tuple[Any, File | None]]:
    """Yield each task's result and file, raising or warning about bad sentences."""
    check_option(on_error, "on_error", ("raise", "skip"))
    totals, skipped = Counter[str](), Counter[str]()
    first_places: dict[str, str] = {}
    problems = []
    with progress("Reading", total, verbose) as advance:
        outcomes = _run_in_order(tasks, rules, n_jobs)
        for file, batches in groupby(outcomes, lambda pair: pair[0].file):
            counts, labels = Counter[str](), Counter[str]()
            for task, outcome in batches:
                for position, cause in outcome.faults:
                    place = f"{file.name}, line" if file else "text"
                    if on_error == "raise":
                        raise ValueError(
                            f"{place} {position}: {cause}. Correct it, or pass "
                            "on_error='skip' to leave such sentences out."
                        )
                    skipped[cause] += 1
                    first_places.setdefault(cause, f"{place} {position}")
                counts += outcome.counts
                labels += outcome.unknown_labels
                advance(task.size)
                yield outcome.result, file
            totals += counts
            words = f"{counts['words']:,} words of {file.name if file else 'the texts'}"
            if why := _why_unreadable(counts, labels):
                problems.append(f"Found no {goal.name} in {words}: {why}")
                if on_error == "raise":
                    raise ValueError(problems[-1])
            elif why := _why_partly_read(counts, labels):
                problems.append(f"Could read only part of the {words}: {why}")

    message = _summary(problems, totals, goal)
    if goal.is_required and totals["words"] and not totals["results"]:
        note = f" {skipped.total():,} faulty sentence(s) were skipped."
        raise ValueError(message + note * bool(skipped))
    if skipped:
        causes = "; ".join(
            f"{cause} ({count:,}, first at {first_places[cause]})"
            for cause, count in skipped.most_common()
        )
        note = f"Skipped {skipped.total():,} sentence(s): {causes}."
        warnings.warn(note, UserWarning, stacklevel=4)
    if message:
        warnings.warn(message, UserWarning, stacklevel=4)


def read_clauses(
    tasks: Iterable[Task],
    total: int | None,
    *,
    proper_nouns: bool,
    wide: bool = False,
    **options: Any,
) -> Iterator[tuple[Clauses, File | None]]:
    """Call `read_batches` with the rules for triples."""
    rules = partial(find_clauses, proper_nouns=proper_nouns, wide=wide)
    return read_batches(tasks, total, rules, **options)


def _run_in_order(
    tasks: Iterable[Task], rules: Rules, n_jobs: int | None
) -> Iterator[tuple[Task, _Outcome]]:
    """Yield each task with its outcome.

    Tasks are submitted in groups, since joblib would otherwise run ahead of a slow
    consumer without bound. Jobs take no arguments, since joblib would scatter those to
    a Dask worker, and lose them if it died.
    """
    tasks = iter(tasks)
    with Parallel(n_jobs, max_nbytes=None, batch_size=1, pre_dispatch="all") as run:
        n_workers = effective_n_jobs(run.n_jobs)
        group_size = 1 if n_workers == 1 else _TASKS_PER_WORKER * n_workers
        while group := list(islice(tasks, group_size)):
            jobs = [delayed(partial(_run_task, task, rules))() for task in group]
            yield from zip(group, run(jobs), strict=True)


def _run_task(task: Task, rules: Rules) -> _Outcome:
    sentences = task.parse()
    sentences.marks_agents |= task.marks_agents
    result, n_results, oversized = rules(parse := read_parse(sentences))
    if len(oversized):
        cause = f"over the limit of {MAX_TRIPLES:,} triples in a clause"
        sentences = sentences.refuse(sentences.lines[np.unique(oversized)], cause)
        result, n_results, _ = rules(parse := read_parse(sentences))

    tags = np.bincount(parse.tag, minlength=codes.TAGS.n_codes).tolist()
    is_subject = is_one_of(parse.relation, codes.SUBJECT, codes.PASSIVE_SUBJECT)
    counts = Counter(
        words=sum(tags),
        untagged=tags[codes.UNTAGGED],
        blanks=parse.n_blanks,
        nouns=tags[codes.NOUN] + tags[codes.NAME] + tags[codes.PRONOUN],
        verbs=tags[codes.VERB] + tags[codes.BE],
        subjects=int(is_subject.sum()),
        results=n_results,
    )
    words = np.flatnonzero((parse.head != NONE) & (parse.relation == codes.OTHER))
    is_known = parse.test(DEPREL, words, lambda s: s.split(":")[0] in codes.RELATIONS)
    labels, ids = sentences.column(DEPREL, words[~is_known])
    unknown = Counter(dict(zip(labels, np.bincount(ids).tolist(), strict=True)))
    faults = [
        (int(sentences.positions[line]), cause)
        for line, cause in sorted(sentences.faults.items())
    ]
    return _Outcome(result, faults, counts, unknown)


def _why_unreadable(counts: Counter[str], labels: Counter[str]) -> str | None:
    # Other schemes share some labels, such as OBJ, so may give a few results.
    n_tolerated = counts["words"] // 4 if counts["results"] else 0
    is_foreign = not codes.FOREIGN_SUBJECTS.isdisjoint(map(str.lower, labels))
    if (is_foreign or labels.total() > n_tolerated) and not counts["subjects"]:
        return _foreign_labels(labels)
    # They share tags too, such as the NN of German and Chinese.
    n_lacking = (not counts["nouns"]) + (not counts["verbs"])
    is_untagged = n_lacking > (0 if counts["subjects"] else 1)
    return _FOREIGN_TAGS if counts["untagged"] and is_untagged else None


def _why_partly_read(counts: Counter[str], labels: Counter[str]) -> str | None:
    """Detect files of different schemes that were joined."""
    most = max(counts["words"] // 10, _TOLERATED_WORDS)
    if labels.total() > most:
        return _foreign_labels(labels)
    return f"for many, {_FOREIGN_TAGS}" if counts["untagged"] > most else None


def _foreign_labels(labels: Counter[str]) -> str:
    listed = ", ".join(f"{label!r:.30}" for label, _ in labels.most_common(3))
    return (
        f"it has {listed} in place of the dependency labels of UD or of spaCy's "
        "English. Convert it to UD, or parse it with a UD parser such as Stanza."
    )


def _summary(problems: list[str], counts: Counter[str], goal: Goal) -> str:
    """Return the first problem with a file, or else say why nothing was found."""
    if problems:
        first, *others = problems
        return first + f" So with {len(others):,} more file(s)." * bool(others)
    if counts["results"] or not counts["words"]:
        return ""
    advice = goal.advice
    if counts["blanks"] > counts["words"] // 2:
        advice = "FORM and LEMMA are blanked out. Merge the treebank's text back in."
    elif not counts["subjects"]:
        advice += (
            " No word is labelled as a subject: check that the text is parsed, and "
            "that it states its subjects."
        )
    return f"Found no {goal.name} in {counts['words']:,} words. {advice}"
