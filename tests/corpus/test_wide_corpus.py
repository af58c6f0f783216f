"""Names, adjectives, intransitives and modifiers in a corpus."""

import pickle

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from sktensorcomp import ABSENT, Corpus, SVOVectorizer


def frame(columns, *rows):
    return pl.DataFrame(rows, [*columns.split(), "count"], orient="row")


COMMON = frame(
    "word pos context",
    *(("apple", "NOUN", "fruit", 5), ("cat", "NOUN", "purr", 9)),
    *(("mouse", "NOUN", "purr", 1), ("eat", "VERB", "fruit", 4)),
)
WIDE = frame(
    "word pos context",
    *(("APPLE", "PROPN", "phone", 7), ("Tom", "propn", "purr", 2)),
    *(
        ("grey", "ADJ", "purr", 3),
        ("fast", "ADV", "purr", 1),
        ("fast", "ADJ", "fruit", 1),
    ),
)
TRIPLES = frame(
    "subject verb object",
    *(("Apple", "sell", "Mouse", 1), ("cat", "eat", "apple", 3)),
    ("tom", "run_after", "mouse", 2),
)
PAIRS = frame(
    "verb role noun",
    *(("sleep", "intransitive_subject", "cat", 4), ("eat", "subject", "cat", 5)),
    *(("eat", "object", "apple", 3), ("sell", "subject", "Apple", 1)),
)
MODIFIERS = frame(
    "modifier relation noun",
    ("grey", "amod", "mouse", 5),
    ("Apple", "compound", "cat", 1),
)


@pytest.fixture
def wide():
    return Corpus.from_tables([COMMON, WIDE], TRIPLES, PAIRS, MODIFIERS)


def test_a_name_is_not_its_noun(wide):
    assert wide.contexts.nouns == ("cat", "Apple", "apple", "Tom", "mouse")
    assert sorted(wide.triples.rows()) == [
        *(("Apple", "sell", "mouse", 1), ("Tom", "run_after", "mouse", 2)),
        ("cat", "eat", "apple", 3),
    ]
    assert wide.contexts.adjectives == ("grey", "fast")
    assert sorted(wide.modifiers.rows()) == sorted(MODIFIERS.rows())


def test_intransitives_are_clauses_with_no_object(wide):
    assert sorted(wide.pairs.rows()) == sorted(PAIRS.rows())
    assert ("cat", "sleep", ABSENT, 4) in wide.clauses.rows()
    assert "sleep" in SVOVectorizer(wide).fit().pipeline_["verbs"].verbs_


def test_a_list_of_tables_adds_up(wide, tmp_path):
    TRIPLES.write_csv(path := tmp_path / "triples.csv")
    twice = Corpus.from_tables(wide.contexts, [path, TRIPLES], [PAIRS, PAIRS])
    for name in ("triples", "pairs"):
        expected = getattr(wide, name).with_columns(pl.col("count") * 2)
        assert_frame_equal(getattr(twice, name), expected)
    assert_frame_equal(twice.modifiers, wide.modifiers)


def test_everything_is_stored(wide, tmp_path):
    wide.save(tmp_path / "wide")
    for copy in (Corpus.load(tmp_path / "wide"), pickle.loads(pickle.dumps(wide))):
        assert repr(copy) == repr(wide)
        assert copy.contexts.nouns == wide.contexts.nouns
        assert (copy.contexts.adjective_rows != wide.contexts.adjective_rows).nnz == 0
        for name in ("triples", "pairs", "modifiers"):
            assert_frame_equal(getattr(copy, name), getattr(wide, name))


def test_limit_keeps_names_and_cuts_modifiers(wide):
    small = wide.limit(nouns=1, contexts=2, keep=["tom"])
    assert small.contexts.nouns == ("cat", "Tom")
    assert small.contexts.adjective_rows.shape == (2, 2)
    assert small.modifiers.rows() == [("Apple", "compound", "cat", 1)]


def test_an_unknown_relation_is_refused():
    modifiers = MODIFIERS.with_columns(relation=pl.lit("nmod"))
    with pytest.raises(ValueError, match="'nmod', but only amod and compound"):
        Corpus.from_tables(COMMON, TRIPLES, modifiers=modifiers)
