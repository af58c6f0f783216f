"""What ``score_samples`` and ``complete_phrase`` promise, for every verb step."""

import json
import pickle
import warnings
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import sktensorcomp as stc
from sktensorcomp import ABSENT, SVOVectorizer, complete_phrase
from sktensorcomp.base import BaseVerbStep, VerbMatrices, VerbModel
from sktensorcomp.datasets import make_corpus

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

STORED = Path(__file__).parents[1] / "stored"
NOUNS, VERBS = [f"noun{i}" for i in range(80)], [f"verb{i}" for i in range(12)]
PHRASES = [
    ("noun0", "verb0", "noun1"),
    (ABSENT, "verb1", "noun2"),
    ("the noun3 of noun4", "verb2", ABSENT),
    (ABSENT, "verb3", ABSENT),
]


class Sums(VerbModel):
    """Has a score of its own, which is not bilinear."""

    kind = "sums"

    def apply(self, verbs, vectors, slot):
        return vectors

    def score(self, P):
        means = self.means[P.ids("verb")].swapaxes(0, 1)
        nouns = [P.vectors(slot, absent=0) for slot in ("subject", "object")]
        return np.vecdot(means, nouns).sum(axis=0)


class SumBuilder(BaseVerbStep):
    def learn(self, phrases, y=None):
        verbs = phrases.by_verb()
        means = [
            [P.counts @ P.vectors(slot) for slot in ("subject", "object")]
            for P in verbs.values()
        ]
        return Sums(verbs, len(means[0][0]), means=means)


MODELS = {
    "default": SVOVectorizer,
    "2013": lambda corpus: SVOVectorizer.van_de_cruys_2013(corpus, 6),
    "compressed": lambda c: SVOVectorizer.van_de_cruys_2013(c, 6, verbs__rank=4),
    "2014": lambda corpus: SVOVectorizer.polajnar_2014(corpus, 6),
    "counts": lambda corpus: SVOVectorizer(
        corpus, words="passthrough", verbs=stc.DistributionalVerbMatrix()
    ),
    "own": lambda corpus: SVOVectorizer(corpus, verbs=SumBuilder()),
}


@cache
def fitted(name):
    return MODELS[name](make_corpus(len(NOUNS))).fit()


@pytest.fixture(params=MODELS)
def model(request):
    return fitted(request.param)


def test_one_threshold_serves_all_verbs(model):
    ids = np.array(list(product(range(0, 80, 3), range(12), range(0, 80, 7))))
    s, v, o = ids.T
    plausible = (s % 4 == v % 4) & (
        o % 4 == (v + 1 + v // 4) % 4
    )  # as make_corpus says
    scores = model.score_samples([(NOUNS[s], VERBS[v], NOUNS[o]) for s, v, o in ids])
    assert roc_auc_score(plausible, scores) > 0.9


def test_either_argument_alone_is_judged(model):
    subjects = model.score_samples([(noun, "verb0", ABSENT) for noun in NOUNS])
    objects = model.score_samples([(ABSENT, "verb0", noun) for noun in NOUNS])
    assert roc_auc_score(np.arange(80) % 4 == 0, subjects) > 0.9
    assert roc_auc_score(np.arange(80) % 4 == 1, objects) > 0.9


def test_every_way_in_gives_the_same_scores(model, tmp_path):
    expected = model.score_samples(PHRASES)
    assert (expected.shape, expected.dtype) == ((4,), np.float64)
    similarity = stc.PhraseSimilarity(model).fit([PHRASES[0] * 2])
    stc.save_model(model, tmp_path / "model")
    stc.save_model(similarity, tmp_path / "similarity")
    for other in (
        model.pipeline_,
        model.pipeline_[:-1],
        pickle.loads(pickle.dumps(model)),
        *map(stc.load_model, tmp_path.iterdir()),
    ):
        assert_allclose(other.score_samples(PHRASES), expected, atol=1e-4)
    frame = pd.DataFrame(PHRASES, columns=["subject", "verb", "object"]).iloc[:, ::-1]
    assert_array_equal(model.score_samples(frame), expected)
    alone = [model.score_samples([phrase])[0] for phrase in PHRASES]
    assert_allclose(alone, expected, atol=1e-4)


@pytest.mark.parametrize(
    "phrase",
    [
        ("noun0", "verb0", "?"),
        ("?", "verb1", "the noun2 of noun3"),
        ("noun0", "?", "noun1"),
        ("noun4 noun0", "?", ABSENT),
        (ABSENT, "verb2", "?"),
        ("zzz", "verb0", "?"),
        ("?", "zzz", "noun1"),
        ("zzz", "?", "noun1"),
        ("noun1", "?", "noun1"),
    ],
)
def test_completions_are_the_scores_of_the_completed_phrases(model, phrase):
    warnings.filterwarnings("ignore", "1 unknown word: 'zzz'")
    words = VERBS if phrase[1] == "?" else NOUNS
    filled = [tuple(word if x == "?" else x for x in phrase) for word in words]
    found = complete_phrase(model, phrase, k=100)
    scores = [dict(found)[word] for word in words]
    assert_allclose(scores, model.score_samples(filled), atol=2e-4)
    assert [score for _, score in found] == sorted(scores, reverse=True)
    assert complete_phrase(model, phrase, k=3) == found[:3]


@pytest.mark.parametrize("n_known", [3, 80])
def test_candidates_are_read_and_returned_as_given(n_known):
    model, given = fitted("default"), [*NOUNS[:n_known], "The noun5", "zzz", "noun0"]
    found = complete_phrase(model, "yyy verb0 ?", 100, candidates=np.array(given))
    assert sorted(word for word, _ in found) == sorted(given[:-1])
    expected = model.score_samples([("yyy", "verb0", word) for word, _ in found])
    assert_allclose([score for _, score in found], expected, atol=1e-4)
    assert complete_phrase(model, "noun0 verb0 ?", candidates=[]) == []


@pytest.mark.parametrize("verbs", [stc.RoleVectorBuilder(), stc.TuckerCoreBuilder()])
def test_a_rare_word_does_not_beat_a_common_one_with_its_vector(verbs):
    rng = np.random.default_rng(0)
    vectors = {word: rng.random(5) ** 3 for word in ("chef", "onion", "dog", "cat")}
    vectors = {"shallot": vectors["onion"], **vectors}
    triples = [("chef", "cut", "onion", 50), ("chef", "cut", "shallot", 1)]
    corpus = stc.Corpus.from_tables(
        stc.WordTable.from_vectors(vectors), [*triples, ("dog", "chase", "cat", 50)]
    )
    model = SVOVectorizer(corpus, words="passthrough", verbs=verbs).fit()
    scores = dict(complete_phrase(model, "chef cut ?"))
    assert scores["onion"] > scores["shallot"] + 0.1


def test_the_scale_of_a_verbs_matrix_does_not_matter():
    pipeline = fitted("2013").pipeline_
    old = pipeline["verbs"].model_
    scaled = old.arrays | {"matrices": old.matrices * np.arange(1, 13)[:, None, None]}
    verbs = stc.base.StoredVerbs(VerbModel.from_arrays(old.kind, old.verbs, 6, scaled))
    other = make_pipeline(pipeline[0], stc.base.StoredVerbs(old), pipeline[-1])
    other.steps[1:2] = [("words", pipeline["words"]), ("verbs", verbs)]
    verbs.fit(pipeline[:2].transform(PHRASES))
    assert isinstance(verbs.model_, VerbMatrices)
    assert_allclose(
        other.score_samples(PHRASES), pipeline.score_samples(PHRASES), 0, 1e-4
    )


@pytest.fixture(scope="module")
def kitchen():
    triples = [
        ("chef", "cut", "onion"),
        ("senator", "cut", "tax"),
        ("dog", "go_to", "park"),
    ]
    triples += [("chef", "fry", "onion"), ("dog", "go", "mile")]
    return SVOVectorizer(stc.Corpus.from_tables(triples=triples)).fit()


def test_phrases_are_read_before_they_are_scored(kitchen):
    active, passive, dated, agentless = kitchen.score_samples(
        [
            ("chef", "cut", "onion"),
            ("the onions", "were cut by", "a chef"),
            ("onion", "was cut in", "park"),
            (ABSENT, "cut", "onion"),
        ]
    )
    assert (passive, dated) == pytest.approx((active, agentless), abs=1e-4)
    for written, plain in (
        (("the tax", "was cut by", "?"), "? cut tax"),
        (("?", "was cut by", "chefs"), "chef cut ?"),
        (("?", "was cut in", "park"), (ABSENT, "cut", "?")),
    ):
        found, expected = (dict(complete_phrase(kitchen, x)) for x in (written, plain))
        assert found == pytest.approx(expected, abs=1e-4)
    with pytest.raises(ValueError, match="cannot say what follows"):
        complete_phrase(kitchen, ("onion", "was cut in", "?"))
    found = dict(complete_phrase(kitchen, ("dog", "?", "to the park")))
    assert found["go"] == pytest.approx(
        kitchen.score_samples([("dog", "go_to", "park")])[0], abs=1e-4
    )


@pytest.mark.parametrize("verbs", [None, stc.TuckerCoreBuilder("count")])
def test_a_denial_scores_against_its_assertion(kitchen, verbs):
    model = SVOVectorizer(kitchen.corpus, verbs=verbs).fit()
    onion, tax = model.score_samples([("chef", "cut", o) for o in ("onion", "tax")])
    denials = [
        ("chef", "does not cut", "onion"),
        ("no chef", "cuts", "onions"),
        ("onions", "are never cut by", "chefs"),
        ("chef", "cuts", "no tax"),
    ]
    assert onion > tax
    expected = [-onion, -onion, -onion, -tax]
    assert_allclose(model.score_samples(denials), expected, atol=1e-4)
    assert_allclose(model.pipeline_.score_samples(denials), expected, atol=1e-4)


def test_so_it_does_in_a_classifier_and_it_is_no_held_out_triple(corpus):
    verbs = stc.LogisticVerbMatrix(random_state=0)
    steps = stc.WordLookup(corpus.contexts), stc.PMIWeighter(), verbs
    model = make_pipeline(*steps, stc.SVOComposer()).fit(corpus.triples[50:])
    rows = [row[:3] for row in corpus.triples.rows()[:50]]
    denials = [(s, f"does not {v}", o) for s, v, o in rows]
    decide = model[:-1].decision_function
    assert_allclose(decide(denials), -decide(rows), atol=1e-5)
    assert model.score(rows[:25] + denials[25:]) == model.score(rows[:25])


@pytest.mark.parametrize("candidates", [None, ["onion", "cut"]])
@pytest.mark.parametrize(
    "phrase",
    [("chef", "does not cut", "?"), ("no chef", "?", "tax"), ("?", "cut", "nothing")],
)
def test_a_denial_is_not_completed(kitchen, phrase, candidates):
    with pytest.raises(ValueError, match=r"is a denial.*Complete the assertion"):
        complete_phrase(kitchen, phrase, candidates=candidates)


def test_a_denial_is_no_completion_unless_it_is_a_candidate():
    rows = [("chef", "cut", "onion", 9), ("owl", "see", "nothing", 9)]
    model = SVOVectorizer(stc.Corpus.from_tables(triples=rows)).fit()
    found = dict(complete_phrase(model, "chef cut ?"))
    assert found.keys() == {"chef", "onion", "owl"}
    many = ["nothing", *(f"word{i}" for i in range(70))]
    given = dict(complete_phrase(model, "chef cut ?", k=71, candidates=many))
    (expected,) = model.score_samples([("chef", "cut", "nothing")])
    assert given["nothing"] == pytest.approx(expected, abs=1e-5)


def test_any_composition_or_later_step_will_do(corpus):
    expected = SVOVectorizer(corpus).fit().score_samples(PHRASES)
    formula = FunctionTransformer(lambda P: P.vectors("object"))
    for composition in (formula, "verb"):
        model = SVOVectorizer(
            corpus, verbs=stc.RoleVectorBuilder(), composition=composition
        )
        assert_array_equal(model.fit().score_samples(PHRASES), expected)
        model.set_params(handle_unknown="error").fit()
        with pytest.raises(ValueError, match="'zzz'"):
            model.score_samples([("zzz", "verb0", "noun1")])
    classifier = make_pipeline(SVOVectorizer(corpus), LogisticRegression())
    found = complete_phrase(classifier.fit(PHRASES, [0, 1, 0, 1]), "noun0 verb0 ?")
    assert found == complete_phrase(classifier[0], "noun0 verb0 ?")


class Contrary(SVOVectorizer):
    def score_samples(self, X):
        return -super().score_samples(X)


class ContraryComposer(stc.SVOComposer):
    def score_samples(self, X):
        return -super().score_samples(X)


def test_an_override_is_used_and_not_saved(corpus, tmp_path):
    (*_, (worst, _)) = complete_phrase(SVOVectorizer(corpus).fit(), "noun0 verb0 ?", 99)
    for model in (
        Contrary(corpus),
        SVOVectorizer(corpus, composition=ContraryComposer("roles")),
    ):
        assert complete_phrase(model.fit(), "noun0 verb0 ?")[0][0] == worst
        with pytest.raises(ValueError, match="would lose"):
            stc.save_model(model, tmp_path / "model")


@pytest.mark.parametrize("name", ["v1-matrices", "v1-roles", "v2-tucker", "v3-subword"])
def test_an_older_file_scores_and_completes(name):
    phrases = json.loads((STORED / f"{name[:2]}-features.json").read_text())["phrases"]
    model, (subject, verb, _) = stc.load_model(STORED / f"{name}.model"), phrases[0]
    words, scores = zip(*complete_phrase(model, (subject, verb, "?")), strict=True)
    assert np.ptp(scores) > 0
    assert_allclose(
        model.score_samples([(subject, verb, w) for w in words]), scores, 0, 1e-4
    )


@pytest.mark.parametrize("name", ["v3-tensor", "v3-usage"])
def test_a_stored_model_still_gives_its_scores(name):
    warnings.filterwarnings("ignore", "2 unknown words")
    expected = json.loads((STORED / "v3-scores.json").read_text())
    scores = stc.load_model(STORED / f"{name}.model").score_samples(expected["phrases"])
    assert_allclose(scores, expected[name], atol=1e-3)


def test_refusals(corpus):
    with pytest.raises(NotFittedError):
        SVOVectorizer(corpus).score_samples(PHRASES)
    plain = SVOVectorizer(corpus, composition="add").fit()
    for call in (
        lambda: plain.score_samples(PHRASES),
        lambda: plain.pipeline_.score_samples(PHRASES),
        lambda: complete_phrase(plain, "noun0 verb0 ?"),
    ):
        with pytest.raises(ValueError, match="needs a verb step"):
            call()
    model = fitted("default")
    for phrase in ("noun0 verb0 noun1", "? verb0 ?", "verb0 ?", ("a", "b", "c", "?")):
        with pytest.raises(ValueError, match="of which one is '\\?'"):
            complete_phrase(model, phrase)
    with pytest.raises(TypeError, match="list of strings"):
        complete_phrase(model, "noun0 verb0 ?", candidates="noun1")
    with pytest.raises(ValueError, match="Candidate 1 is None"):
        complete_phrase(model, "noun0 verb0 ?", candidates=["noun1", None])
    with pytest.raises(ValueError, match="k == 0"):
        complete_phrase(model, "noun0 verb0 ?", k=0)
