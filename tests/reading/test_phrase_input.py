import pickle
from dataclasses import make_dataclass

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from sktensorcomp import ABSENT, Corpus
from sktensorcomp.reading import as_phrase_pairs, as_phrases, holds_phrases

ROWS = [("cat", "chase", "mouse"), ("owl", "see", "cat")]
NAMES = ["subject", "verb", "object"]
FRAME = pd.DataFrame(ROWS, columns=NAMES)
Fact = make_dataclass("Fact", ["tail", "relation", "head"])


def tuples(phrases):
    return list(zip(*map(phrases.words, ("subject", "verb", "object")), strict=True))


@pytest.mark.parametrize(
    "X",
    [
        ROWS,
        [list(row) for row in ROWS],
        [(" Cat", "CHASE ", "Mouse"), ("owl", "see", "cAt")],
        np.array(ROWS),
        np.array(ROWS, dtype=object),
        np.array(ROWS, dtype=np.dtypes.StringDType()),
        pd.Series(ROWS),
        pd.DataFrame(ROWS),
        FRAME,
        FRAME.astype("category"),
        FRAME[["verb", "object", "subject"]].assign(label=[0, 1]),
        FRAME.rename(columns=str.title),
        FRAME.set_axis(["a", "b", "c"], axis=1).assign(label=-1),
        FRAME.set_axis(["h", "r", "t"], axis=1).assign(negated=[0, 1]),
        FRAME.set_axis(["head", "relation", "tail"], axis=1).iloc[:, [1, 0, 2]],
        FRAME.set_axis(["subj", "pred", "obj"], axis=1).assign(year=2001),
        FRAME.set_axis(["drug", "relation", "disease"], axis=1),
        FRAME.set_axis(["arg0", "verb", "arg1"], axis=1).assign(freq="high"),
        [("\ufeffcat", "cha\xadse", "mouse\u200b"), ("\u200f owl", "see", "cat")],
        FRAME.iloc[:, ::-1].to_dict("records"),
        list(FRAME.iloc[:, ::-1].itertuples()),
        [Fact(o, v, s) for s, v, o in ROWS],
        [{"source": {"id": s}, "target": {"id": o}, "type": v} for s, v, o in ROWS],
        pl.DataFrame(ROWS, orient="row"),
        pl.DataFrame(ROWS, NAMES, orient="row").select("object", "verb", "subject"),
        pl.DataFrame(ROWS, NAMES, orient="row").cast(pl.Categorical),
    ],
)
def test_every_form_gives_the_same_phrases(X):
    assert holds_phrases(X)
    assert tuples(as_phrases(X)) == ROWS
    assert as_phrases(X).counts.tolist() == [1, 1]


@pytest.mark.parametrize("wrap", [list, np.array, pd.DataFrame])
def test_a_fourth_column_is_the_count(wrap):
    assert as_phrases(wrap([(*ROWS[0], 2), (*ROWS[1], 0.5)])).counts.tolist() == [
        2,
        0.5,
    ]


@pytest.mark.parametrize(
    "names",
    [[*NAMES, "Freq."], ["s", "v", "o", "n"], ["head", "rel", "tail", "cnt"]],
)
def test_counts_under_another_name(names):
    frame = pd.DataFrame([(*ROWS[0], 2), (*ROWS[1], 5)], columns=names)
    assert as_phrases(frame).counts.tolist() == [2, 5]


def test_spacy_spans_and_tokens_are_their_text():
    doc = pytest.importorskip("spacy").blank("en")("the cat chases a mouse")
    row = doc[:2], doc[2], list(doc[3:])
    for X in (
        [row],
        [dict(zip(NAMES, row, strict=True))],
        pd.DataFrame({n: [c] for n, c in zip(NAMES, row, strict=True)}),
    ):
        assert holds_phrases(X)
        assert tuples(as_phrases(X)) == [("the cat", "chases", "a mouse")]
        found = Corpus.from_tables(triples=X).triples.rows()
        assert found == [("the cat", "chases", "a mouse", 1)]


def test_joiners_are_part_of_a_word():
    rows = [("mi\u200cravam", "be", "\U0001f468\u200d\U0001f527")]
    assert tuples(as_phrases(rows)) == rows


def test_words_that_look_like_values_stay_words():
    rows = [("null", "nan", "007"), ("true", "none", "na")]
    assert tuples(as_phrases(np.array(rows))) == rows


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA, "", "  ", 7, ["cat"]])
@pytest.mark.parametrize("wrap", [list, pd.DataFrame])
def test_a_missing_word_is_named_by_row_and_column(missing, wrap):
    with pytest.raises(ValueError, match=r"Row 1, column 'object'.*ABSENT"):
        as_phrases(wrap([ROWS[0], ("owl", "see", missing)]))


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (
            pl.DataFrame([("a", None, "c"), ROWS[0]], orient="row"),
            "Row 0, column 'verb'",
        ),
        (
            pd.DataFrame([[*ROWS[0], 1]], columns=["verb", "who", "what", "label"]),
            "subject, verb, object",
        ),
        (
            FRAME.set_axis(["relation", "drug", "disease"], axis=1),
            "give each of those names",
        ),
        (FRAME.set_axis(["tail", "x", "head"], axis=1), "give each of those names"),
        (pl.DataFrame({n: ["a"] for n in ("sent", "who", "did", "what")}), "'did'"),
        (pd.DataFrame([[*ROWS[0], 1, 2]]), "or select them"),
        ([("caf\udce9", "serve", "tea")], "Row 0, column 'subject' .* not decoded"),
        ([], "empty"),
        (FRAME[:0], "empty"),
        (ROWS[0], "single phrase in a list"),
        ([("a", "b")], "Expected 3 columns"),
        ([ROWS[0], ("a", "b")], "Row 1 has 2 values"),
        ([(*ROWS[0], -1)], "non-negative"),
        ([(*ROWS[0], np.inf)], "finite"),
        ([(*ROWS[0], None)], "finite"),
        ([(*ROWS[0], "many")], "must hold numbers"),
        ([("cat", ABSENT, "mouse")], "Give a verb"),
        (np.ones((2, 3)), "order of steps"),
        (sparse.eye_array(3), "order of steps"),
    ],
)
def test_bad_input_names_its_cause(X, message):
    with pytest.raises(ValueError, match=message):
        as_phrases(X)


def test_a_path_is_not_phrases():
    with pytest.raises(TypeError, match="from_tables"):
        as_phrases("triples.csv")


@pytest.mark.parametrize(
    "wrap",
    [list, np.array, pd.DataFrame, lambda rows: pl.DataFrame(rows, orient="row")],
)
def test_absent_survives_any_container(wrap):
    (row,) = tuples(as_phrases(wrap([(ABSENT, "run", "race")])))
    assert row[0] is ABSENT is pickle.loads(pickle.dumps(ABSENT))


def test_pairs_are_split_into_left_and_right():
    assert tuples(as_phrase_pairs([ROWS[0] + ROWS[1]])) == ROWS
    with pytest.raises(ValueError, match="Expected 6 columns"):
        as_phrase_pairs(ROWS)
    with pytest.raises(ValueError, match="column 'verb2'"):
        as_phrase_pairs([(*ROWS[0], "a", None, "b")])


def test_phrases_index_by_row_and_refuse_to_be_an_array():
    phrases = as_phrases(FRAME.set_axis(["a", "b"]))
    assert phrases.shape == (2, 3)
    for key in (1, [1], slice(1, 2), np.array([False, True]), (np.array([1]), ...)):
        assert tuples(phrases[key]) == ROWS[1:]
        assert list(phrases[key].index) == ["b"]
    with pytest.raises(IndexError, match="by row"):
        phrases[:, 0]
    with pytest.raises(TypeError, match="add an SVOComposer"):
        np.asarray(phrases)
