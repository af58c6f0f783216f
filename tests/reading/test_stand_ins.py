"""Vectors for the words that a table lacks."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from sktensorcomp import (
    ABSENT,
    Corpus,
    SVOComposer,
    SVOVectorizer,
    WordTable,
    describe_phrases,
    load_model,
    save_model,
)

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

STRINGS = [
    *("Zorn", "Quill", "Zorn Quill", "Quill Zorn", "Q42", "Q43", "A-12", "12", "-12"),
    *("GO:01", "HP:01", "3.5", "5.3", "1990", "1991", "C++", "C#", "???", "!!!", "猫"),
    *("dappled", "piebald", "recieve", "receeve", "12 cats", "13 cats"),
]


def nouns(model, *strings):
    phrases = [(string, "cut", ABSENT) for string in strings]
    return model.pipeline_[:-1].transform(phrases).vectors("subject")


def nearest(model, word):
    known = model.corpus.contexts.nouns
    vector, *rows = nouns(model, word, *known)
    return known[np.argmax(np.array(rows) @ vector)]


@pytest.fixture(scope="module")
def spelling(make):
    """A model with the guesses that those stored by release 0.2.0 keep."""
    model = make(composition="roles")
    model.pipeline_["lookup"].set_params(handle_unknown="spelling")
    return model


@pytest.mark.parametrize(("method", "n_distinct"), [("roles", 1), ("facts", 2)])
def test_with_no_subwords_a_single_unknown_word_is_the_mean(make, method, n_distinct):
    """In "facts", a word that is known only as a verb keeps its identity."""
    model = make(composition=method, handle_unknown="warn")
    phrases = [(s, "cut", "onion") for s in ("zorn", "the Quill", "dappled", "receive")]
    with pytest.warns(UserWarning, match="4 unknown words"):
        features = model.transform(phrases)
    assert len(np.unique(features[:3], axis=0)) == 1
    assert len(np.unique(features, axis=0)) == n_distinct


@pytest.mark.parametrize("composition", ["facts", "roles", "relational", "multiply"])
@pytest.mark.parametrize("slot", range(3))
def test_different_strings_get_different_vectors(make, composition, slot):
    model = make(composition=composition, handle_unknown="subword")
    phrases = np.array([("chef", "cut", "onion")] * len(STRINGS), dtype=object)
    phrases[:, slot] = STRINGS
    features = model.transform(phrases)
    cosines = features @ features.T - np.eye(len(STRINGS))
    worst = np.unravel_index(cosines.argmax(), cosines.shape)
    assert cosines.max() < 0.9999, [STRINGS[i] for i in worst]


def test_known_words_keep_their_values(model, subword):
    phrases = [("chefs", "cut", "onion"), ("Apple", "go_to", ABSENT)]
    assert_array_equal(subword.transform(phrases), model.transform(phrases))


@pytest.mark.slow
def test_the_same_vectors_in_another_process(subword, tmp_path):
    save_model(subword, tmp_path / "model")
    phrases = [(s, s, "cat") for s in STRINGS]
    features = subword.transform(phrases)
    assert_allclose(
        load_model(tmp_path / "model").transform(phrases), features, atol=1e-6
    )
    code = (
        "import numpy, sktensorcomp; lookup = sktensorcomp.load_model('model')[0]; "
        f"numpy.save('rows', lookup.transform({phrases!a}).vectors('subject'))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "1"}
    subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, env=environment, check=True
    )
    assert_allclose(np.load(tmp_path / "rows.npy"), nouns(subword, *STRINGS), atol=1e-6)


@pytest.mark.parametrize(
    ("unknown", "part"),
    [
        *(("taecher", "teacher"), ("techers", "teacher"), ("residant", "resident")),
        *(("hepatotoxicity", "toxicity"), ("Hepatotoxicity", "toxicity")),
        *(("driverless", "driver"), ("1987", "year"), ("3,000.5", "number")),
    ],
)
def test_by_spelling_a_word_is_nearest_to_its_part(spelling, unknown, part):
    assert nearest(spelling, unknown) == part


def test_a_number_is_nearest_to_its_kind(subword):
    assert [nearest(subword, n) for n in ("1987", "3,000.5")] == ["year", "number"]


def test_a_new_model_respells_nothing(subword, spelling):
    phrases = [("taecher", "cut", "onion")]
    found = (m.pipeline_[0].transform(phrases) for m in (subword, spelling))
    assert [P.words("subject")[0] for P in found] == ["taecher", "teacher"]


def test_by_spelling_a_misspelt_verb_has_its_roles(spelling):
    phrases = [("chef", verb, "onion") for verb in ("recieved", "receive", "cut")]
    misspelt, right, other = spelling.transform(phrases)
    assert misspelt @ right > 0.95 > other @ right
    found = describe_phrases(spelling, phrases).row(0, named=True)
    assert (found["predicate"], found["unknown_words"]) == ("recieved", ["recieved"])


def test_identifiers_that_differ_only_in_their_path(subword):
    strings = "foo:zorn", "bar:zorn", "http://example.org/a/zorn", "/b/zorn", "zorn"
    assert len(np.unique(nouns(subword, *strings).round(4), axis=0)) == 5


def test_an_inflected_noun_is_an_unknown_verb(subword):
    found = describe_phrases(
        subword, [("chef", v, "cat") for v in ("schools", "school", "mayor")]
    )
    assert found["predicate"].to_list() == ["school", "school", "have_mayor"]
    assert found["unknown_words"].to_list() == [["school"], ["school"], []]


def test_a_short_name_is_not_taken_for_a_misspelling(spelling):
    found = spelling.pipeline_[0].transform([("Teachr", "cut", "teachr")])
    assert [found.words(s)[0] for s in ("subject", "object")] == ["teachr", "teacher"]


def test_the_mode_belongs_to_the_lookup(wide):
    with pytest.raises(ValueError, match="Set it on SVOVectorizer or WordLookup"):
        SVOVectorizer(wide, composition=SVOComposer(handle_unknown="subword")).fit()


class Letters:
    """An encoder for which anagrams are synonyms."""

    def __init__(self):
        self.calls = []

    def encode(self, words):
        self.calls.append(words)
        return [[w.lower().count(c) for c in map(chr, range(97, 123))] for w in words]


def test_an_encoder_supplies_unknown_words(make, tmp_path):
    model = make(composition="roles", handle_unknown="warn")
    encoded = clone(model).set_params(encoder=Letters()).fit()
    encoded.encoder.calls.clear()
    phrases = [("rehcaet", "tirwe", "the der gnos"), ("teacher", "write", "red song")]
    unknown, known = encoded.transform(phrases)
    assert unknown @ known > 0.7
    assert_array_equal(known, model.transform(phrases[1:])[0])
    assert ["der", "gnos", "rehcaet"] in encoded.encoder.calls
    assert len(encoded.encoder.calls) <= 3
    assert_array_equal(
        pickle.loads(pickle.dumps(encoded)).transform(phrases)[0], unknown
    )
    assert len(np.unique(nouns(encoded, "12", "13", "gnos", "nogs"), axis=0)) == 4
    with pytest.raises(ValueError, match="would lose this one's encoder"):
        save_model(encoded, tmp_path / "model")


def test_facts_hear_the_encoder_too(make):
    phrases = [(noun, "write", "song") for noun in ("rehcaet", "teacher", "driver")]
    unknown, meant, other = make(encoder=Letters()).transform(phrases)
    assert unknown @ meant > unknown @ other + 0.1


def test_bad_encoders(wide):
    with pytest.raises(TypeError, match=r"must have encode\(list of str\)"):
        SVOVectorizer(wide, encoder=len).fit()
    encoder = Letters()
    encoder.encode = lambda words: np.ones(3)
    with pytest.raises(ValueError, match="a row of finite numbers for each"):
        SVOVectorizer(wide, encoder=encoder).fit()
    with pytest.raises(ValueError, match="Pass some as words="):
        WordTable.from_vectors(Letters())


def test_a_table_from_an_encoder(wide):
    table = WordTable.from_vectors(Letters(), words=[("Cab", "add_to", ABSENT)])
    assert table.nouns == ("add_to", "cab")
    assert table.noun_rows[:, :4].tolist() == [[1, 0, 0, 2], [1, 1, 1, 0]]
    table = WordTable.from_vectors(Letters(), words=wide)
    model = SVOVectorizer(Corpus.from_tables(table, wide.triples)).fit()
    assert model.transform([("the chefs", "took part in", "a race")]).any()


def test_a_spacy_pipelines_vectors(wide):
    nlp = pytest.importorskip("spacy").blank("en")
    with pytest.raises(ValueError, match="no word vectors"):
        WordTable.from_vectors(nlp)
    vectors = {"cat": [1, 0], "Kitten": [1, 0.1], "bus": [0, 1], "coach": [0.1, 1]}
    for word, vector in vectors.items():
        nlp.vocab.set_vector(word, np.array(vector, "f"))
    table = WordTable.from_vectors(nlp)
    assert table.nouns == ("cat", "kitten", "bus", "coach")
    assert_allclose(table.noun_rows, list(vectors.values()))
    assert WordTable.from_vectors(nlp, words=["Bus", "zorn"]).nouns == ("bus",)
    model = SVOVectorizer(wide, encoder=nlp).fit()
    found = model.pipeline_[0].transform(
        [("Kitten", "cut", "a coach"), ("zorn", "cut", "it")]
    )
    assert found.words("subject").tolist() == ["cat", "zorn"]
    assert found.words("object").tolist() == ["bus", "it"]


@pytest.mark.slow
def test_a_sentence_transformer(wide):
    pytest.importorskip("sentence_transformers", reason="needs the encoder extra")
    model = SVOVectorizer(wide, encoder="sentence-transformers/all-MiniLM-L6-v2").fit()
    found = model.pipeline_[0].transform([("the professors", "authored", "a melody")])
    stand_ins = [found.words(slot)[0] for slot in ("subject", "verb", "object")]
    assert stand_ins == ["teacher", "write", "song"]
