"""What the reader leaves out or remembers changes nothing."""

import re
from string import ascii_lowercase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sktensorcomp._migrations.spelling import Spelling
from sktensorcomp.core import Reading
from sktensorcomp.reading import make_grammar
from sktensorcomp.reading._lexicon import Lexicon
from sktensorcomp.reading._reader import _may_match
from sktensorcomp.reading._terms import TermReader
from sktensorcomp.reading._tokens import Tokenizer

ENGLISH = make_grammar("en")


@pytest.fixture(scope="module")
def spelling(wide):
    return Spelling(Lexicon(wide.contexts, "en", ENGLISH))


def every_edit(word):
    """Of any letter but the first."""
    return {
        word[:i] + letter + word[i + dropped :]
        for i in range(1, len(word) + 1)
        for letter in ("", *ascii_lowercase)
        for dropped in ((0, 1) if letter else (1,))
    }


@given(st.data())
def test_the_edits_that_are_tried_reach_every_known_word(spelling, data):
    known = spelling._spellings.keys()
    meant = data.draw(st.sampled_from(sorted(filter(str.isalpha, known))))
    word = data.draw(st.sampled_from(sorted(every_edit(meant))))
    assert set(spelling._other_edits(word)) & known == every_edit(word) & known


@given(st.lists(st.sampled_from([*" \t'\u2019-_.,1A", "s", "ll", "cat", "n't", "B"])))
def test_splitting_between_spaces_equals_splitting_the_whole(pieces):
    tokenize, text = Tokenizer(ENGLISH, "cat".__eq__), "".join(pieces)
    assert tokenize(text) == list(tokenize._split(text))


PIECES = "cats Paris red the a A of on not No two II without vitamin B12 U.S. 5 +"
PIECES += " rdf:type ca n t one"
TEXTS = st.lists(st.sampled_from(PIECES.split()), min_size=1, max_size=5).map(" ".join)


@given(
    TEXTS,
    st.sampled_from([None, Reading("", preposition="on"), Reading("", negated=True)]),
)
def test_plain_strings_get_the_terms_that_the_rules_give(wide, text, reading):
    quick, plain = (TermReader(Lexicon(wide.contexts, "en", ENGLISH)) for _ in "ab")
    plain._plain_terms = lambda piece: None
    found, expected = quick(text, reading), plain(text, reading)
    assert (found.terms, found.exact_features) == (
        expected.terms,
        expected.exact_features,
    )


@given(st.lists(TEXTS, max_size=6))
def test_searching_all_strings_at_once_finds_each_match(texts):
    expected = [any(re.search(p, text) for p in ENGLISH.spellings) for text in texts]
    assert _may_match(texts, ENGLISH.spellings)[:-1] == expected
