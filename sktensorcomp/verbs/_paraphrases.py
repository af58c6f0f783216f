"""Pairs of predicates that are labelled as alike or opposed, by users or a teacher."""

from collections import Counter
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.preprocessing import normalize

from .._utils import batches, import_extra, progress, unit_rows
from ..core import ABSENT, SLOTS, Phrases, is_complete
from ..reading import as_phrases, inflected, read_phrases

_LABELS = ["contradiction", "entailment", "neutral"]
_CONTRADICTION_WEIGHT = 0.25  # low, since unrelated events get that label too
# Questions whether a verb is symmetric, with their weights. Asked only to swap the
# arguments, a teacher denies even "was the cousin of".
_ANY_LANGUAGE = {("A {} B", "B {} A"): 0.3}
_PROBES = _ANY_LANGUAGE | {
    ("Alex {} Kim", "Alex and Kim {} each other"): 1.0,
    ("France {} Spain", "France and Spain {} each other"): 1.0,
}
_SYMMETRY_MARGIN = 2.5  # the mean, in logits, at which symmetry has even odds
_COMMON_FRAME = 200  # verbs; a frame such as (he, it) says nothing of any of them
_SHARED_WEIGHT, _FREQUENCY_WEIGHT, _SAME_WORD_PENALTY = 1.0, 0.035, 0.15
_SHORTLIST, _PER_WORD, _FREQUENCY_POWER = 120, 2, 0.28
_QUESTIONS_PER_CALL = 20_000


class Paraphrase(NamedTuple):
    """Two predicates, and how alike they are, from -1 for opposites to 1."""

    first: str
    second: str
    crossed: bool  # whether the second has the subject and object the other way round
    similarity: float


def read_predicates(predicates: Any, like: Phrases) -> Phrases:
    """Read predicates as ``transform`` will, in the words of some other phrases."""
    bare = as_phrases([(ABSENT, text, ABSENT) for text in predicates])
    return read_phrases(bare, like.word_table, handle_unknown="subword", **like.grammar)


def checked_paraphrases(given: Any) -> list[Paraphrase]:
    """Convert a frame or a list of rows, and refuse any that is malformed."""
    if nw.dependencies.is_into_dataframe(given):
        frame = nw.from_native(given, eager_only=True)
        is_named = {*Paraphrase._fields} <= {*frame.columns}
        given = (frame.select(*Paraphrase._fields) if is_named else frame).rows()
    rows = [] if given is None else list(given)
    for number, row in enumerate(rows):
        if not (
            isinstance(row, tuple | list)
            and len(row) == len(Paraphrase._fields)
            and all(isinstance(text, str) and text.strip() for text in row[:2])
            and row[2] in (True, False)
            and isinstance(row[3], int | float | np.number)
            and abs(float(row[3])) <= 1
        ):
            raise ValueError(
                f"Row {number} of paraphrases is {row!r:.100}. Give two predicates, "
                "whether their arguments are crossed, and a similarity from -1 to 1, "
                "as in ('beat', 'lose to', True, 1)."
            )
    return list(map(Paraphrase._make, rows))


def ask_teacher(
    teacher: Any, phrases: Phrases, n_pairs: int, verbose: bool
) -> list[Paraphrase]:
    """Ask an NLI model whether each verb is symmetric, and implies its neighbours."""
    if isinstance(teacher, str):
        teacher = import_extra("sentence_transformers", "encoder").CrossEncoder(teacher)
    if not hasattr(teacher, "predict"):
        raise TypeError(
            "teacher must have predict(pairs of sentences), or name a cross-encoder "
            f"for natural language inference; got {teacher!r:.60}."
        )
    verbs, table, language = phrases.verbs, phrases.word_table, phrases.language
    pairs = _candidates(phrases[is_complete(phrases)], n_pairs)
    asked = sorted({verb for pair in pairs for verb in pair})
    past = {v: inflected(verbs[v], table, language, past=True) for v in asked}
    probes = _PROBES if language == "en" else _ANY_LANGUAGE
    questions = [
        (a.format(past[v]), b.format(past[v])) for v in asked for a, b in probes
    ]
    questions += [(f"A {past[u]} B", f"A {past[v]} B") for u, v in pairs]
    questions += [(f"A {past[u]} B", f"B {past[v]} A") for u, v in pairs]
    logits = [np.empty((0, len(_LABELS)))]
    with progress("Asking the teacher", len(questions), verbose) as advance:
        for start in range(0, len(questions), _QUESTIONS_PER_CALL):
            logits.append(_ask(teacher, questions[start : start + _QUESTIONS_PER_CALL]))
            advance(len(logits[-1]))
    own, others = np.split(np.vstack(logits), [len(asked) * len(probes)])
    symmetry = np.zeros(len(verbs))
    margins = (own[:, 1] - own[:, ::2].max(axis=1)).reshape(-1, len(probes))
    symmetry[asked] = expit((margins - _SYMMETRY_MARGIN) @ [*probes.values()])
    against, entailed, _ = softmax(others, axis=1).T
    straight, crossed = np.split(entailed - _CONTRADICTION_WEIGHT * against, 2)
    # Repeat a verb's symmetry label, or its many crossed pairs would outweigh it.
    repeats = 1 + np.bincount(np.ravel(pairs).astype(int), minlength=len(verbs)) // 5
    labels = symmetry - _CONTRADICTION_WEIGHT * (1 - symmetry)
    rows = [(v, v, True, labels[v]) for v in asked for _ in range(repeats[v])]
    for (u, v), same, turned in zip(pairs, straight, crossed, strict=True):
        turned += (symmetry[u] + symmetry[v]) / 2 * max(same - turned, 0)
        rows += (u, v, False, same), (u, v, True, turned)
    return [Paraphrase(verbs[u], verbs[v], *label) for u, v, *label in rows]


def _ask(teacher: Any, pairs: list[Any]) -> np.ndarray:
    """Return the teacher's logits, in the order of ``_LABELS``."""
    logits = np.array(teacher.predict(pairs), float)
    names = getattr(getattr(teacher, "config", None), "id2label", None)
    labels = [names[i].lower() for i in sorted(names)] if names else _LABELS
    if logits.shape != (len(pairs), len(_LABELS)) or sorted(labels) != _LABELS:
        raise ValueError(
            f"The teacher gave an array of shape {logits.shape} for {len(pairs):,} "
            "pairs. It must give each the logits of contradiction, entailment and "
            "neutral, as cross-encoder/nli-deberta-v3-base does."
        )
    if not np.isfinite(logits).all():
        raise ValueError("The teacher gave NaN or infinity. Run it in float32.")
    return logits[:, list(map(labels.index, _LABELS))]


def _candidates(triples: Phrases, n_pairs: int) -> list[tuple[int, int]]:
    """Pair verbs that have like vectors or share arguments; the rarer comes first.

    Frequent verbs get more pairs, and no verb gets many that have the same main word.
    """
    verbs = triples.verbs
    counts = np.bincount(triples.codes["verb"], minlength=len(verbs))
    vectors = unit_rows(read_predicates(verbs, triples).vectors("verb"))
    straight, crossed = _frames(triples)
    bonus = np.where(counts, _FREQUENCY_WEIGHT * np.log1p(counts), -np.inf)
    shares = counts**_FREQUENCY_POWER
    quotas = np.ceil(n_pairs * shares / (shares.sum() or 1))
    main_words = np.unique(list(map(_main_word, verbs)), return_inverse=True)[1]
    pairs: dict[tuple[int, int], None] = {}
    for rows in batches(len(verbs), len(verbs)):
        shared = np.maximum(*((straight[rows] @ x).toarray() for x in crossed))
        scores = vectors[rows] @ vectors.T + _SHARED_WEIGHT * shared + bonus
        scores -= _SAME_WORD_PENALTY * (main_words[rows, None] == main_words)
        n = min(_SHORTLIST, len(verbs))
        shortlists = np.argpartition(-scores, n - 1)[:, :n]
        for u, (row, top) in enumerate(
            zip(scores, shortlists, strict=True), rows.start
        ):
            taken: Counter[int] = Counter()
            for v in top[np.argsort(-row[top], kind="stable")].tolist():
                if taken.total() >= quotas[u]:
                    break
                if v != u and counts[v] and taken[main_words[v]] < _PER_WORD:
                    taken[main_words[v]] += 1
                    pairs[(u, v) if (counts[u], u) < (counts[v], v) else (v, u)] = None
    return list(pairs)


def _main_word(predicate: str) -> str:
    """Return *buy* for *buy* and *be_buy_in*, and *part* for *take_part_in*."""
    words = predicate.split("_")
    return words[1] if words[2:] else words[0]


def _frames(triples: Phrases) -> tuple[sparse.csr_array, list[sparse.csr_array]]:
    """Return verbs by (subject, object) frames, then its transposes in either order."""
    s, v, o = (triples.codes[slot].astype(int) for slot in SLOTS)
    keys = np.append(s * len(triples.nouns) + o, o * len(triples.nouns) + s)
    frames, ids = np.unique(keys, return_inverse=True)
    own, turned = np.split(ids, 2)
    n_verbs = np.bincount(ids, minlength=len(frames))[own]
    weights = (
        np.log1p(triples.counts) * np.log(_COMMON_FRAME / n_verbs).clip(0) * (s != o)
    )
    found = []
    for columns in own, turned:
        cells = weights[weights > 0], (v[weights > 0], columns[weights > 0])
        shape = len(triples.verbs), max(len(frames), 1)
        found.append(normalize(sparse.csr_array(cells, shape, np.float32)))
    return found[0], [each.T.tocsr() for each in found]
