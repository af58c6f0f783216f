"""What the reader leaves out or remembers changes nothing."""

from string import ascii_lowercase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sktensorcomp._migrations.spelling import Spelling
from sktensorcomp.reading import make_grammar
from sktensorcomp.reading._lexicon import Lexicon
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
