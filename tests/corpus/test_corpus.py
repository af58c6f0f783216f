import copy
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone

from sktensorcomp import ABSENT, Corpus, SVOVectorizer, WordLookup, WordTable

CONTEXTS = pl.DataFrame(
    [
        ("run", "NOUN", "fast", 1),
        ("Run", "verb", "fast", 7),
        ("cat", "NOUN", "fur", 2),
        ("cat ", "NOUN", "fur", 3),
        ("mouse", "NOUN", "fast", 4),
        ("chase", "VERB", "fur", 1),
    ],
    ["word", "pos", "context", "count"],
    orient="row",
)
TRIPLES = [("cat", "chase", "mouse", 2), ("cat", "run", "run", 1)] * 2


@pytest.fixture
def small():
    return Corpus.from_tables(CONTEXTS, TRIPLES)


def test_rows_add_up_and_come_in_order_of_frequency(small):
    table = small.contexts
    assert table.nouns == ("cat", "mouse", "run")
    assert table.verbs == ("run", "chase")
    assert table.columns == ("fast", "fur")
    assert table.noun_rows.toarray().tolist() == [[0, 5], [4, 0], [1, 0]]
    assert table.verb_rows.toarray().tolist() == [[7, 0], [0, 1]]
    assert sorted(small.triples.rows()) == [
        ("cat", "chase", "mouse", 4),
        ("cat", "run", "run", 2),
    ]
    assert ("chase", "object", "mouse", 4) in small.pairs.rows()


def test_clauses_are_the_triples_and_what_the_pairs_add():
    pairs = pl.DataFrame(
        [("chase", "subject", "cat", 7), ("chase", "object", "mouse", 2)],
        ["verb", "role", "noun", "count"],
        orient="row",
    )
    corpus = Corpus.from_tables(CONTEXTS, TRIPLES[:1], pairs)
    assert set(corpus.clauses.rows()) == {TRIPLES[0], ("cat", "chase", ABSENT, 5)}
    again = Corpus.from_tables(CONTEXTS, corpus.clauses)
    assert again.triples.equals(corpus.triples)
    assert again.pairs.equals(corpus.pairs)


def test_triples_alone_describe_words_by_role():
    table = Corpus.from_tables(triples=TRIPLES[:1]).contexts

    def described(rows, row):
        return {
            c: n for c, n in zip(table.columns, rows.toarray()[row], strict=True) if n
        }

    assert described(table.noun_rows, 0) == {"subject_of:chase": 2, "object:mouse": 2}
    assert described(table.noun_rows, 1) == {"object_of:chase": 2, "subject:cat": 2}
    assert described(table.verb_rows, 0) == {"subject:cat": 2, "object:mouse": 2}


def test_limit_keeps_the_most_frequent_and_the_wanted(small):
    cut = small.limit(nouns=1, verbs=1, contexts=1, keep=["Run", "unseen"])
    assert (cut.contexts.nouns, cut.contexts.verbs) == (("cat", "run"), ("run",))
    assert cut.contexts.noun_rows.toarray().tolist() == [[0], [1]]
    assert cut.contexts.noun_frequencies.tolist() == [5, 1]
    assert cut.triples.rows() == [("cat", "run", "run", 2)]
    assert set(cut.pairs["verb"]) == {"run"}
    assert small.limit(nouns=99).triples.equals(small.triples)


def test_limit_ranks_vectors_by_the_triples():
    table = WordTable.from_vectors({w: [1.0] for w in ("owl", "mouse", "cat", "chase")})
    corpus = Corpus.from_tables(table, TRIPLES)
    assert corpus.limit(nouns=2).contexts.nouns == ("mouse", "cat")
    with pytest.raises(ValueError, match="word vectors"):
        corpus.limit(contexts=1)


def test_counts_past_int32_stay_exact():
    big = CONTEXTS.with_columns(count=pl.lit(2**31 - 1, pl.Int32))
    assert Corpus.from_tables(big, TRIPLES).contexts.noun_rows.max() == 2**32 - 2


def test_corpus_and_table_are_shared_and_immutable(small):
    assert clone(SVOVectorizer(small)).corpus is copy.deepcopy(small) is small
    assert clone(WordLookup(small.contexts)).table is small.contexts
    for corpus in (small, pickle.loads(pickle.dumps(small))):
        with pytest.raises(AttributeError, match="immutable"):
            corpus.contexts = None
        with pytest.raises(ValueError, match="read-only"):
            corpus.contexts.noun_rows.data[0] = 9
    small.triples[0, "count"] = 99
    assert small.triples[0, "count"] == 4


def test_a_table_does_not_share_the_callers_array():
    rows = np.ones((1, 2))
    table = WordTable(["cat"], rows)
    rows[0, 0] = 5
    assert table.noun_rows[0, 0] == 1


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: WordTable(["a", "A"], np.eye(2)), "several rows"),
        (lambda: WordTable(["a"], np.eye(2)), "one row for each word"),
        (lambda: WordTable(["a"], [[np.nan]]), "NaN"),
        (lambda: WordTable(["a"], [[1]], ["b"], [[1, 2]]), "as many"),
        (lambda: WordTable(["a"], [[1]], noun_frequencies=[-1]), "non-negative"),
        (
            lambda: Corpus.from_tables(
                CONTEXTS.with_columns(pos=pl.lit("DET")), TRIPLES
            ),
            "only NOUN, PROPN, VERB, ADJ and ADV",
        ),
        (lambda: Corpus.from_tables(triples=[("a", "b", "c", 0)]), "nothing to learn"),
        (lambda: Corpus.from_tables(triples=TRIPLES).limit(nouns=0), "nouns"),
    ],
)
def test_bad_tables_name_their_cause(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_the_notebook_repr_is_small_and_escaped():
    rows = [("<script>", "<b>" * 999, f"noun{i}") for i in range(500)]
    html = Corpus.from_tables(triples=rows)._repr_html_()
    assert "&lt;script&gt;" in html
    assert "<script>" not in html
    assert len(html) < 5000
    assert r"a\x1bb" in Corpus.from_tables(triples=[("a\x1bb", "b", "c")])._repr_html_()


def test_any_fold_of_the_triples_has_every_verb(corpus):
    assert corpus.triples.head(100)["verb"].n_unique() == 12


@pytest.mark.parametrize(
    "wrap", [list, np.array, pd.DataFrame, lambda X: pl.DataFrame(X, orient="row")]
)
def test_keep_takes_phrases(small, wrap):
    cut = small.limit(nouns=1, keep=wrap([("cat", "chase", "Run")]))
    assert cut.contexts.nouns == ("cat", "run")


def test_a_frames_counts_are_not_lost_under_another_name(small):
    renamed = Corpus.from_tables(triples=small.triples.rename({"count": "freq"}))
    assert renamed.triples.equals(small.triples)


def test_narrow_duplicates_add_up():
    rows = sparse.coo_array((np.uint8([200, 100]), ([0, 0], [0, 0])))
    assert WordTable(["cat"], rows).noun_rows[0, 0] == 300


def test_absent_rows_count_beside_given_pairs():
    triples = [("cat", "chase", "owl", 2), ("owl", "sleep", ABSENT, 3)]
    pairs = pl.DataFrame(
        [("chase", "subject", "cat", 5), ("chase", "object", "owl", 2)],
        ["verb", "role", "noun", "count"],
        orient="row",
    )
    corpus = Corpus.from_tables(triples=triples, pairs=pairs)
    assert sorted(corpus.pairs.rows()) == sorted(
        [*pairs.rows(), ("sleep", "subject", "owl", 3)]
    )
    again = Corpus.from_tables(corpus.contexts, corpus.clauses, corpus.pairs)
    assert again.pairs.equals(corpus.pairs)
