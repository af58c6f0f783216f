"""The word vectors: the counts' and the encoders' views, on their common axes."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import ortho_group
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

from sktensorcomp import Corpus, PMIWeighter, WhitenedSVD, WordTable
from sktensorcomp._utils import unit_rows
from sktensorcomp.core import PARTS, Vocabulary
from sktensorcomp.reading import lemma

from .teachers import TEACHERS, encode_words
from .wording import infinitive

Rows = dict[str, np.ndarray]  # by part of speech

N_AXES, _AXES_OF_A_VIEW = 256, 400
_COUNTS_WEIGHT = 0.5
_MAX_WORDS = 57_000  # of one part of speech; the rarest names would not fit in a pickle
_COMMON = {"noun": 20_000, "verb": 3_000}  # the words that set origins and axes
_SAME_WORD = 0.3  # a name with contexts so like a noun's is that noun, capitalised


def vocabulary(corpus: Corpus) -> dict[str, dict[str, float]]:
    """By part of speech, each word's frequency; the commonest first, and names last."""
    table, pairs = corpus.contexts, corpus.counts.pairs
    words = {
        part: dict(zip(getattr(table, f"{part}s"), counts.tolist(), strict=True))
        for part in PARTS
        for counts in [getattr(table, f"{part}_frequencies")]
    }
    # A predicate such as take_part_in was counted only in clauses.
    totals = np.bincount(pairs.codes["verb"], pairs.counts)
    in_clauses, verbs = dict(zip(pairs.verbs, totals, strict=True)), words["verb"]
    scale = np.median(
        [verbs[verb] / in_clauses[verb] for verb in verbs.keys() & in_clauses]
    )
    words["verb"] = {verb: round(scale * n) for verb, n in in_clauses.items()} | verbs
    return {
        part: dict(
            sorted(each.items(), key=lambda e: (is_name(e[0]), -e[1], e[0]))[
                :_MAX_WORDS
            ]
        )
        for part, each in words.items()
    }


def is_name(word: str) -> bool:
    return word != word.lower()


def from_counts(table: WordTable, words: dict[str, Sequence[str]]) -> Rows:
    """Unit vectors from the contexts. A predicate that has none is its words' sum."""
    steps = PMIWeighter(smoothing=0.75), WhitenedSVD(random_state=0), Normalizer()
    common = table.nouns.ids(words["noun"][: _COMMON["noun"]])
    reduce = make_pipeline(*steps).fit(table.noun_rows[common]).transform
    rows = {part: reduce(getattr(table, f"{part}_rows")) for part in PARTS}
    common = table.verbs.ids(words["verb"][: _COMMON["verb"]])
    rows["verb"] -= rows["verb"][common[common >= 0]].mean(axis=0)

    def vector(word: str, *parts: str) -> np.ndarray:
        for part in parts:
            if (row := getattr(table, f"{part}s").find(word)) >= 0:
                return rows[part][row]
        if "_" not in word:
            return np.zeros_like(rows["noun"][0])
        return sum(
            vector(each, "verb", "noun", "adjective") for each in word.split("_")
        )

    return {p: unit_rows(np.array([vector(w, p) for w in words[p]])) for p in PARTS}


def from_teacher(name: str, table: WordTable, words: dict[str, Sequence[str]]) -> Rows:
    """What an encoder gives for each word, and for each predicate as an infinitive."""
    nouns = encode_words(name, [*words["noun"], *words["adjective"]])
    nouns, adjectives = np.split(nouns, [len(words["noun"])])
    verbs = encode_words(name, [infinitive(verb, table) for verb in words["verb"]])
    return {"noun": nouns, "verb": verbs, "adjective": adjectives}


def on_main_axes(rows: Rows, n_axes: int) -> Rows:
    """Centred unit rows, on the axes along which the common words vary most."""
    means = {part: rows[part][:n].mean(axis=0) for part, n in _COMMON.items()}
    means["adjective"] = means["noun"]
    rows = {part: unit_rows(each - means[part]) for part, each in rows.items()}
    common = np.vstack([rows[part][:n] for part, n in _COMMON.items()])
    axes = np.linalg.eigh(common.T @ common)[1][:, ::-1][:, :n_axes]
    return {part: unit_rows(each @ axes) for part, each in rows.items()}


def word_vectors(counts: Rows, teachers: dict[str, Rows], n_axes: int = N_AXES) -> Rows:
    """Unit rows on which no axis is special, as bytes and the product block need."""
    views = [(_COUNTS_WEIGHT, counts)]
    for name, rows in teachers.items():
        rows = {part: unit_rows(each.copy()) for part, each in rows.items()}
        views.append((TEACHERS[name], on_main_axes(rows, _AXES_OF_A_VIEW)))
    joined = {p: np.hstack([weight * rows[p] for weight, rows in views]) for p in PARTS}
    turn = ortho_group.rvs(n_axes, random_state=0).astype(np.float32)
    return {part: rows @ turn for part, rows in on_main_axes(joined, n_axes).items()}


def distinct_nouns(nouns: Sequence[str], counts: np.ndarray) -> np.ndarray:
    """Which to keep: *Apple* and *Bush*, but not *University* or *Engineers*."""
    known = Vocabulary(nouns[: _COMMON["noun"]])
    twins = np.maximum(
        *(
            known.ids(spell(noun.lower()) for noun in nouns)
            for spell in (
                str,
                lambda word: lemma(word, "en") if word[-1] == "s" else word,
            )
        )
    )
    alike = np.vecdot(counts, counts[twins]) > _SAME_WORD
    return ~(np.array(list(map(is_name, nouns))) & (twins >= 0) & alike)
