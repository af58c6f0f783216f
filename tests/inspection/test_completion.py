"""Denials among completions. tests/models/test_plausibility.py has the scores."""

import pytest

from sktensorcomp import Corpus, SVOVectorizer, complete_phrase

NOUNS = {"onion", "neither", "nowhere", "nothing", "nichts"}


class Overriding(SVOVectorizer):
    def score_samples(self, X):
        return super().score_samples(X)


@pytest.mark.parametrize("vectorizer", [SVOVectorizer, Overriding])
@pytest.mark.parametrize(
    ("function_words", "denials"),
    [
        (None, {"neither", "nowhere", "nothing"}),
        ({"negations": ["nichts"]}, {"nichts"}),
    ],
)
def test_the_models_own_denials_are_not_offered(vectorizer, function_words, denials):
    corpus = Corpus.from_tables(triples=[("chef", "cut", n) for n in sorted(NOUNS)])
    model = vectorizer(corpus, function_words=function_words).fit()
    found = dict(complete_phrase(model, "chef cut ?"))
    assert NOUNS - found.keys() == denials

    many = [*sorted(NOUNS), *(f"word{i}" for i in range(70))]
    given = dict(complete_phrase(model, "chef cut ?", k=99, candidates=many))
    expected = model.score_samples([("chef", "cut", word) for word in many])
    assert [given[word] for word in many] == pytest.approx(expected, abs=1e-4)
