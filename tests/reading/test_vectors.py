"""What the words beside a head or a verb do to the features."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer
from sklearn.svm import LinearSVC

from sktensorcomp import (
    ABSENT,
    KLNMF,
    Corpus,
    DistributionalVerbMatrix,
    PhraseSimilarity,
    PMIWeighter,
    SVOComposer,
    SVOVectorizer,
    TuckerCoreBuilder,
    WordLookup,
    WordTable,
    describe_phrases,
    load_model,
    save_model,
)
from sktensorcomp.compose import FORMULAS

pytestmark = [
    pytest.mark.filterwarnings("error::UserWarning"),
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning"),
]


def unit(vector):
    return vector / np.linalg.norm(vector)


def subjects(model, *strings):
    phrases = [(string, "cut", ABSENT) for string in strings]
    return model.pipeline_[:-1].transform(phrases).vectors("subject")


@pytest.mark.parametrize(
    "words", ["passthrough", make_pipeline(PMIWeighter(), KLNMF(9))]
)
def test_a_blend_against_plain_numpy(wide, words):
    model = SVOVectorizer(wide, words=words, composition="add").fit()
    table = model.pipeline_[:-1].transform([("cat", "cut", "cat")]).table
    glass, wine, apple, rose = table.noun_vectors(
        table.nouns.ids(["glass", "wine", "apple", "rose"])
    )
    red = table.adjective_rows[[table.adjectives.find("red")]]
    red = (red.toarray() if words == "passthrough" else red)[0]
    weight = np.log(31) * np.log((1 / 3) / (30 / 184))  # of each of red's three nouns
    typical = sum(map(unit, (wine, apple, rose))) * 2 * weight / (3 * weight + 20)
    move = 0.5 * unit(unit(red) + typical) + 0.45 * unit(wine)
    move *= min(1, 0.8 / np.linalg.norm(move))
    expected = unit(unit(glass) + move) * np.linalg.norm(glass)
    assert_allclose(subjects(model, "a glass of red wine")[0], expected, atol=1e-4)


def test_other_words_move_a_head_less_than_it_leads(model):
    long = "the driver of the red bus of the old bus in the bus town by the bus"
    for written in ("the bus driver", long):
        phrase, driver, bus = subjects(model, written, "driver", "bus")
        assert 0.99 > phrase @ driver > phrase @ bus > driver @ bus


def test_a_modifier_with_no_row_moves_towards_its_nouns(model):
    moved, plain, horse = subjects(model, "a dappled cat", "cat", "horse")
    assert moved @ horse > plain @ horse + 0.2


@pytest.mark.parametrize("method", FORMULAS)
def test_every_method_reads_phrases(wide, method, tmp_path):
    no_zeros = FunctionTransformer(np.exp)
    words = make_pipeline(PMIWeighter(), KLNMF(40, max_iter=9), Normalizer(), no_zeros)
    model = SVOVectorizer(wide, words=words, composition=method).fit()
    phrases = [
        ("chef", "cut", "onion"),
        ("An onion", "was cut by", "the chefs"),
        ("chef", "does not cut", "onion"),
        ("chef", "cuts into", "onion"),
        ("chef", "cuts through", "onion"),
        ("chef", "cut", "a red onion"),
    ]
    features = model.transform(phrases)
    assert_allclose(features[0], features[1], atol=1e-6)  # BLAS rounds by position
    assert len(np.unique(features.round(4), axis=0)) == (4 if method == "verb" else 5)
    assert_allclose(np.linalg.norm(features, axis=1), 1, atol=1e-5)
    assert method in ("facts", "roles", "contextual") or features.min() >= 0
    save_model(model, tmp_path / "model")
    assert_allclose(
        load_model(tmp_path / "model").transform(phrases), features, atol=1e-6
    )


@pytest.mark.parametrize("composition", ["roles", "relational", "add"])
def test_a_linear_classifier_finds_negation_on_new_verbs(make, composition):
    model = make(composition=composition)

    def examples(verbs, wording):
        rows = list(product(["chef", "firm", "owl"], verbs, ["onion", "song"]))
        denied = [(s, wording.format(v), o) for s, v, o in rows]
        return model.transform(rows + denied), np.repeat([0, 1], len(rows))

    train = examples(
        ["cut", "write", "sell", "win", "leave", "break", "cross", "own"], "does not {}"
    )
    test = examples(["cure", "find", "sign", "serve"], "never {}s")
    assert LinearSVC().fit(*train).score(*test) > 0.95


def test_marks_are_relative_to_a_rows_length(wide):
    phrases = [("chef", "cut", "onion"), ("chef", "never cuts", "onion")]
    composer = SVOComposer("frobenius_add", normalize=False)
    plain, denied = SVOVectorizer(wide, composition=composer).fit_transform(phrases)
    assert np.linalg.norm(denied - plain) == pytest.approx(
        0.6 * np.linalg.norm(plain), 1e-4
    )


def test_a_users_formula_sees_the_reading(wide):
    formula = FunctionTransformer(lambda P: P.vectors("object") * ~P.negated[:, None])
    phrases = [("a red apple", "was cut by", "chef"), ("no chef", "cut", "apple")]
    model = SVOVectorizer(wide, composition=formula).fit()
    features = model.transform(phrases)
    assert_array_equal(features[0], subjects(model, "red apple")[0])
    assert not features[1].any()


def test_a_predicate_with_no_contexts_is_composed_from_its_words(model):
    verbs = "took part in", "take_part_in", "take"
    phrases = model.pipeline_[:-1].transform([("team", v, "part") for v in verbs])
    written, joined, take = phrases.vectors("verb")
    part = phrases.vectors("object")[0]
    assert_array_equal(written, joined)
    assert_allclose(written, unit(take + 0.75 * part), atol=1e-5)


def test_a_pipeline_with_no_lookup_reads_too(corpus, tmp_path):
    steps = PMIWeighter(), KLNMF(4), TuckerCoreBuilder(), SVOComposer()
    model = make_pipeline(*steps).fit(corpus.triples)
    phrases = [("noun0", "verb0", "noun1"), ("the noun0", "will verb0", "a noun1")]
    features = model.transform(phrases)
    assert_array_equal(*features)
    save_model(model, tmp_path / "flat")
    assert_allclose(load_model(tmp_path / "flat").transform(phrases), features)


def test_a_verb_step_learns_predicates_from_written_phrases(wide):
    phrases = [
        ("the song", "was written by", "a teacher"),
        ("the chefs", "don't write", "songs"),
        ("a bus", "leaves from", "the town"),
        ("bus", "leftFor", "city"),
    ]
    steps = WordLookup(wide.contexts), PMIWeighter(), KLNMF(4, random_state=0)
    model = make_pipeline(*steps, TuckerCoreBuilder()).fit(phrases)
    verbs = ["write", "don't write", "leave_from", "leftfor"]
    assert model[-1].verbs_.tolist() == sorted(verbs)
    found = describe_phrases(model, phrases)
    assert found["predicate"].to_list() == verbs
    assert found["subject_head"][0] == "teacher"

    model.set_params(tuckercorebuilder=DistributionalVerbMatrix())
    plain = model.fit(phrases[:1])[-1].verb_matrices_[-1]
    denials = [phrases[1], ("no cat", "writes", "wine"), ("wine", "is written", "cat")]
    assert_array_equal(model.fit(phrases[:1] + denials)[-1].verb_matrices_[-1], plain)


def test_a_corpus_keeps_its_own_strings_of_several_words():
    triples = [("the song", "was not written by", "a cat"), ("cat", "write", "song")]
    model = SVOVectorizer(Corpus.from_tables(triples=triples)).fit()
    found = describe_phrases(model, [("The Song", "was not written by", "a cat")]).row(
        0
    )
    assert found[:5] == (*triples[0], False, False)


@pytest.mark.parametrize("then", [[], [Normalizer()]])
def test_similarity_reads_phrases_as_written(wide, then):
    pairs = [
        ("song", "writtenBy", "teacher", "teacher", "writes", "songs"),
        ("Apple", "sells", "phones", "apple", "sells", "phones"),
    ]
    model = PhraseSimilarity(make_pipeline(SVOVectorizer(wide), *then)).fit(pairs)
    same, different = model.predict(pairs)
    assert different < 0.9 < 0.9999 < same
    pair = "zorn", "was cut by", "chef", "chef", "cut", "zorn onions"
    assert model.known([pair]).tolist() == [[False, True, True, True, True, False]]


def test_the_noun_leads_a_predicate_that_is_known_only_by_its_preposition():
    table = WordTable(["neighbor"], np.eye(3)[:1], ["be", "be_of"], np.eye(3)[1:])
    phrases = [("neighbor", "is a neighbor of", "neighbor")]
    (vector,) = WordLookup(table).fit_transform(phrases).vectors("verb")
    assert vector.argmax() == 0
