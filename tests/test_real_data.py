"""The main job on the bundled Wikipedia counts."""

import numpy as np
import pytest

from sktensorcomp import (
    SVOVectorizer,
    complete_phrase,
    most_similar_verbs,
    top_factor_pairs,
)
from sktensorcomp.datasets import (
    fetch_gs2011,
    fetch_ks2014,
    load_labelled_phrases,
    load_rated_phrases,
    load_wikipedia,
)
from sktensorcomp.evaluation import (
    evaluate_features,
    evaluate_plausibility,
    evaluate_similarity,
)

pytestmark = pytest.mark.slow

QUICK = {"n_resamples": 1}


@pytest.fixture(scope="module")
def model():
    return SVOVectorizer(load_wikipedia(), handle_unknown="ignore").fit()


@pytest.fixture(scope="module", params=["learned", "pretrained"])
def either(request, model):
    return model if request.param == "learned" else SVOVectorizer().fit()


def test_word_order_matters_and_inflection_does_not(model):
    texts = "man damage car", "car damage man", "athlete run race", "Athletes ran races"
    X = model.transform([text.split() for text in texts])
    assert X.dtype == np.float32
    assert X.shape[1] <= 1536
    assert X[0] @ X[1] < 0.7
    assert X[2] @ X[3] == pytest.approx(1)


def test_neighbours_separate_the_senses(model):
    sport, computing = (
        dict(most_similar_verbs(model, phrase))
        for phrase in ("athlete run race", "user run command")
    )
    assert "finish" in sport.keys() - computing.keys()
    assert "access" in computing.keys() - sport.keys()


@pytest.mark.parametrize(
    ("fetch", "floor"), [(fetch_gs2011, 0.42), (fetch_ks2014, 0.56)]
)
def test_agreement_with_people(either, shared_data, fetch, floor):
    ratings = fetch(data_home=shared_data / "judgements", download_if_missing=False)
    assert evaluate_similarity(either, ratings.data, ratings.target).rho >= floor


def test_real_tuples_have_vectors_of_their_own(shared_data):
    lines = (shared_data / "judgements/dev/openie.tsv").read_text().splitlines()
    tuples = list({tuple(line.split("\t")[1:]) for line in lines[1:]})
    features = SVOVectorizer().fit_transform(tuples)
    _, sizes = np.unique(features.round(5), axis=0, return_counts=True)
    assert (sizes == 1).sum() > 0.97 * len(tuples)


def test_a_modifier_moves_its_noun_as_expected(model):
    objects = "a red drink", "a drink", "a hot drink", "wine", "tea"
    red, plain, hot, wine, tea = model.transform([("he", "buy", o) for o in objects])
    # In the other blocks, so small a move is lost in the noise of the sketches.
    topic = np.char.startswith(model.get_feature_names_out().astype(str), "topic")
    assert (red - hot)[topic] @ (wine - tea)[topic] > 0
    assert min(red @ plain, hot @ plain) > red @ hot


def test_plausibility_features_beat_minilm(model, shared_data):
    found = load_labelled_phrases(shared_data / "judgements/20q-valid.tsv")
    assert evaluate_features(model, found.data, found.target, **QUICK).score > 0.735


@pytest.mark.filterwarnings("ignore:.*neither subject nor object")
@pytest.mark.parametrize(
    ("load", "name", "floor"),
    [
        (load_rated_phrases, "dev/dtfit.tsv", 0.55),
        (load_rated_phrases, "dev/sp10k.tsv", 0.76),
        (load_labelled_phrases, "20q-valid.tsv", 0.68),
    ],
)
def test_plausibility_agrees_with_people(either, shared_data, load, name, floor):
    found = load(shared_data / "judgements" / name)
    result = evaluate_plausibility(either, found.data, found.target, **QUICK)
    assert result.score > floor


def test_a_noun_is_not_completed_by_its_like(model):
    assert complete_phrase(model, "? fly plane", k=1)[0][0] == "pilot"
    assert "company" not in dict(complete_phrase(model, "company buy ?"))


def test_the_subject_changes_what_is_cut_and_rare_words_do_not_win(model):
    chef, senator = (
        dict(complete_phrase(model, f"{s} cut ?")) for s in ("chef", "senator")
    )
    assert {"onion", "meat"} <= chef.keys() - senator.keys()
    assert {"budget", "funding"} <= senator.keys() - chef.keys()
    assert np.median(load_wikipedia().contexts.nouns.ids([*chef, *senator])) < 4000


def test_factor_pairs_say_who_cuts_and_what_is_cut(model):
    pairs = top_factor_pairs(model, "cut")
    assert {"he", "it"} <= {word for pair in pairs for word in pair.subject_words}
    assert {"cost", "wood"} <= {word for pair in pairs for word in pair.object_words}
    assert "tree" in top_factor_pairs(model, "chef cut onion")[0].object_words
