from collections import Counter

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from sktensorcomp import (
    ABSENT,
    Corpus,
    SVOVectorizer,
    WordTable,
    complete_phrase,
    describe_phrases,
)


def frame(columns, *rows):
    return pl.DataFrame(rows, [*columns.split(), "count"], orient="row")


GENERAL = Corpus.from_tables(
    frame(
        "word pos context",
        *[("cat", "NOUN", "fur", 9), ("mouse", "NOUN", "fur", 4)],
        *[("mouse", "NOUN", "hole", 2), ("chase", "VERB", "hole", 3)],
    ),
    [("cat", "chase", "mouse", 3), (ABSENT, "chase", "cat", 2)],
)
DOMAIN = Corpus.from_tables(
    frame(
        "word pos context",
        *[("mouse", "NOUN", "screen", 2), ("mouse", "NOUN", "hole", 1)],
        *[("Apple", "PROPN", "screen", 1), ("new", "ADJ", "screen", 1)],
    ),
    [("Apple", "sell", "mouse", 1), ("cat", "chase", "mouse", 1)],
    frame(
        "verb role noun",
        *[
            ("sell", "object", "mouse", 2),
            ("break", "intransitive_subject", "mouse", 1),
        ],
    ),
    frame("modifier relation noun", ("new", "amod", "mouse", 1)),
)


def all_counts(corpus, weight=1):
    found, table = Counter(), corpus.contexts
    for name in ("triples", "pairs", "modifiers"):
        for *key, count in getattr(corpus, name).rows():
            found[name, *key] += weight * count
    for part in ("noun", "verb", "adjective"):
        words, rows = getattr(table, f"{part}s"), getattr(table, f"{part}_rows")
        for (i, j), count in sparse.dok_array(rows).items():
            found[part, words[i], table.columns[j]] += weight * count
        for i, word in enumerate(words):
            found[part, word] += weight * getattr(table, f"{part}_frequencies")[i]
    return found


@pytest.mark.parametrize("weights", [None, [1, 10, 2], (0.5, 0.25, 0)])
def test_every_count_adds_up_by_word(weights, tmp_path):
    corpora = GENERAL, DOMAIN, Corpus.from_tables(triples=[("owl", "see", "mouse")])
    merged = GENERAL.merge(*corpora[1:], weights=weights)
    expected = sum(map(all_counts, corpora, weights or [1] * 3), Counter())
    assert all_counts(merged) == expected
    assert (np.diff(merged.contexts.noun_frequencies) <= 0).all()
    merged.save(tmp_path / "merged")
    assert all_counts(Corpus.load(tmp_path / "merged")) == expected


def test_halves_merge_into_the_whole(corpus):
    halves = [Corpus.from_tables(corpus.contexts, corpus.triples[i::2]) for i in (0, 1)]
    merged = halves[0].merge(halves[1])
    assert merged.triples.equals(corpus.triples)
    assert merged.pairs.equals(corpus.pairs)
    assert merged.contexts.noun_rows.dtype == corpus.contexts.noun_rows.dtype
    assert all_counts(corpus.merge()) == all_counts(corpus)


def test_a_weight_lets_a_small_domain_count(corpus):
    domain = Corpus.from_tables(
        triples=[("noun0", "verb0", "gadget"), ("noun4", "verb0", "gadget")]
    )

    def rank(weight):
        model = SVOVectorizer(corpus.merge(domain, weights=[1, weight])).fit()
        return [w for w, _ in complete_phrase(model, "noun0 verb0 ?", 99)].index(
            "gadget"
        )

    assert rank(1000) == 0
    assert rank(0.01) > 0


def with_vectors(vectors, triple):
    return Corpus.from_tables(WordTable.from_vectors(vectors), [triple])


def test_vectors_in_one_space_are_united_and_not_added():
    first = with_vectors({"cat": [1, 0], "see": [1, 1]}, ("cat", "see", "cat"))
    second = with_vectors({"owl": [0, 2], "see": [1, 1]}, ("owl", "see", "owl"))
    merged = first.merge(second, weights=[1, 5])
    assert merged.contexts.nouns == ("cat", "see", "owl")
    assert_array_equal(merged.contexts.verb_rows, [[1, 0], [1, 1], [0, 2]])
    assert_allclose(merged.triples.sort("subject")["count"], [1, 5])
    for other, message in (
        (with_vectors({"see": [2, 1]}, ("see",) * 3), "different vectors for 'see'"),
        (with_vectors({"owl": [1, 2, 3]}, ("owl",) * 3), "different columns"),
        (GENERAL, "word vectors and another has context counts"),
    ):
        with pytest.raises(ValueError, match=message):
            first.merge(other)


@pytest.mark.parametrize(
    "weights", [[1], 5, [1, -1], [0, 0], [1, np.nan], ["1", "2"], [[1, 1]]]
)
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match="weight"):
        GENERAL.merge(DOMAIN, weights=weights)


def test_only_corpora_are_merged():
    with pytest.raises(TypeError, match="separate arguments"):
        GENERAL.merge([DOMAIN])


LEMMAS = Corpus.from_tables(
    frame(
        "word pos context",
        *((noun, "NOUN", "fur", 5) for noun in ("cat", "mouse", "quine", "aid")),
        *((verb, "VERB", "fur", 5) for verb in ("chase", "treat", "find", "found")),
    ),
    [("cat", "chase", "mouse", 3)],
)


@pytest.mark.parametrize(
    "written",
    [
        ("cats", "chased", "mice"),
        ("The old cat", "has been chasing", "a mouse"),
        ("mice", "were chased by", "cats"),
        ("cats", "often chase", "mice"),
        ("CATS", "CHASES", "MICE"),
    ],
)
def test_written_triples_add_to_their_lemmas(written):
    domain = Corpus.from_tables(triples=[written])
    for merged in (LEMMAS.merge(domain), domain.merge(LEMMAS)):
        assert merged.triples.rows() == [("cat", "chase", "mouse", 4)]
        assert set(merged.contexts.verbs) == set(LEMMAS.contexts.verbs)
        assert set(merged.contexts.nouns) == set(LEMMAS.contexts.nouns)
    assert len(LEMMAS.merge(domain, language=None).triples) == 2


@pytest.mark.parametrize(
    ("written", "counted"),
    [
        (("mefloquine", "treats", "malaria"), ("mefloquine", "treat", "malaria")),
        (("drugs", "chelates", "iron"), ("drugs", "chelate", "iron")),
        (("cats", "are in", "Leeds"), ("cat", "be_in", "leeds")),
        (("AIDS", "chases", "cats"), ("aids", "chase", "cat")),
        (("cats", "found", "Never Let Me Go"), ("cat", "find", "never let me go")),
        (("cats", "were elected", "kings"), ("cat", "were elected", "kings")),
        (("Q42", "P31", "dbr:Old_cat"), ("q42", "p31", "dbr:old_cat")),
        (("cats", "do not chase", "mice"), ("cat", "do not chase", "mouse")),
        (("a cat", "found", "a mouse"), ("cat", "find", "mouse")),
        (("cat", "found", "club"), ("cat", "found", "club")),
        (("cats", "are treated for", "mange"), ("cat", "be_treat_for", "mange")),
    ],
)
def test_a_merge_loses_no_word(written, counted):
    merged = LEMMAS.merge(Corpus.from_tables(triples=[written]))
    assert set(merged.triples.rows()) == {("cat", "chase", "mouse", 3), (*counted, 1)}


@pytest.mark.parametrize(
    "rows",
    [
        [("tom cat", "chase", "mouse"), ("top cat", "chase", "in town")],
        [("cats", "manages", "mice"), ("cat", "contains", "mouse")],
    ],
)
def test_parts_of_one_graph_add_up_as_they_are(rows):
    first, second = (Corpus.from_tables(triples=[row]) for row in rows)
    assert set(first.merge(second).triples.rows()) == {(*row, 1) for row in rows}


def test_a_corpus_of_triples_may_give_the_lemmas():
    lemmas, written = (
        Corpus.from_tables(triples=[row])
        for row in (("cat", "chase", "mouse"), ("cats", "chased", "mice"))
    )
    assert written.merge(lemmas).triples.rows() == [("cat", "chase", "mouse", 2)]


def test_described_phrases_keep_the_users_words():
    tuples = [("mefloquine", "chelates", "the antiemetics"), ("cats", "chased", ABSENT)]
    heads = describe_phrases(SVOVectorizer.pretrained().fit(), tuples)
    domain = Corpus.from_tables(triples=heads)
    assert domain.triples.rows() == [("mefloquine", "chelate", "antiemetics", 1)]
    assert ("chase", "subject", "cat", 1) in domain.pairs.rows()
