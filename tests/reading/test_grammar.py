"""What is understood of a phrase."""

import pickle
import re

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.pipeline import make_pipeline

from sktensorcomp import (
    ABSENT,
    SVOComposer,
    SVOVectorizer,
    WordLookup,
    WordTable,
    describe_phrases,
    load_model,
    save_model,
)
from sktensorcomp.reading import _reader


def read(model, *phrase):
    return describe_phrases(model, [phrase]).row(0, named=True)


def heads(model, *phrase):
    return describe_phrases(model, [phrase]).row(0)[:3]


@pytest.mark.parametrize(
    ("written", "verb"),
    [
        *(("left", "leave"), ("won", "win"), ("thought", "think"), ("broke", "break")),
        *(("rose", "rise"), ("means", "mean"), ("developed", "develop")),
        *(("writing", "write"), ("crosses", "cross")),
        *(("saw", "see"), ("found", "find"), ("lay", "lay")),
        *(("has found", "find"), ("will found", "found"), ("has founded", "found")),
        *(("has seen", "see"), ("did saw", "saw"), ("has lain", "lie")),
        *(("have been cutting", "cut"), ("'ll cut", "cut"), ("quickly cut", "cut")),
        *(("laid off", "lay_off"), ("is laying off", "lay_off"), ("lays", "lay")),
        *(("goes to", "go_to"), ("comes from", "come_from"), ("goes from", "go")),
        *(("took part in", "take_part_in"), ("takes a part in", "take_part_in")),
        *(("is a", "be"), ("are", "be"), ("has been", "be"), ("isA", "be")),
        *(("is the old capital of", "be_capital_of"), ("capitalOf", "be_capital_of")),
        *(("refused to sign", "sign"), ("is able to cure", "cure"), ("has", "have")),
        *(("goes to school in", "go_to"), ("increased by", "increase")),
        *(("dbo:birthPlace", "be_bear_in"), ("/person/place_of_birth", "be_bear_in")),
        *(("co-wrote", "write"), ("has re-signed", "sign"), ("hand-written", "write")),
        *(("cross-sells", "sell"), ("'s written", "write"), ("placed", "place")),
        *(("GOES_TO", "go_to"), ("<http://example.org/terms#goesTo>", "go_to")),
    ],
)
def test_predicates(model, written, verb):
    assert heads(model, "a chef", written, "onion") == ("chef", verb, "onion")


@pytest.mark.parametrize(
    ("written", "head"),
    [
        *(("The chefs", "chef"), ("a glass of red wine", "glass"), ("him", "he")),
        *(("the mayor of the town", "mayor"), ("the bus driver", "driver")),
        *(("the chef's old car", "car"), ("the chef 's car", "car")),
        *(("black and white cats", "cat"), ("cats and horses", "cat")),
        *(("a number of cats", "cat"), ("more than 300 cats", "cat")),
        *(("the bus serving the town", "bus"), ("the school building", "building")),
        *(("the onions placed in wine", "onion"), ("the chef who cut it", "chef")),
        *(("chefs cutting onions", "chef"), ("a song written Ada", "song")),
        *(("the song she wrote", "song"), ("a town-owned bus", "bus")),
        *(("bus-to-bus races", "race"), ("the cat itself", "cat")),
        *(("the cat too", "cat"), ("Apple Corp.", "Apple"), ("by-chef", "chef")),
        *(("12%", "percent"), ("Hahn Jr.", "Hahn"), ("the US", "Us")),
        *(("Apple", "Apple"), ("apple", "apple"), ("PHONES", "phone")),
        *(("london", "London"), ("LONDON", "London"), ("Horses", "horse")),
        *(("bus_driver", "driver"), ("busDriver", "driver"), ("bus-driver", "driver")),
        *(("dbr:Ada_Lovelace", "Lovelace"), ('"London"@en', "London")),
        *(("/c/en/cat/n", "cat"), ("cat.n.01", "cat"), ("ex:bus%20driver", "driver")),
    ],
)
def test_heads(model, written, head):
    assert heads(model, written, "cut", written) == (head, "cut", head)


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        (("The chefs", "have been cutting", "an onion"), ("chef", "cut", "onion")),
        (("the song", "was written by", "a teacher"), ("teacher", "write", "song")),
        (("the song", "was written", "by a teacher"), ("teacher", "write", "song")),
        (("song", "writtenBy", "teacher"), ("teacher", "write", "song")),
        (("song", "is being written by", "teacher"), ("teacher", "write", "song")),
        (("the song", "was written", ABSENT), (ABSENT, "write", "song")),
        (("staff", "got laid off by", "firm"), ("firm", "lay_off", "staff")),
        (("song", "writtenBy", "in-town chefs"), ("in-town chef", "write", "song")),
        (("song", "was co-written by", "chef"), ("chef", "co-wrote", "song")),
        (("song", "written in", "town"), ("song", "was written in", "town")),
        (("drug", "doesnt cure", "disease"), ("drug", "does not cure", "disease")),
        (("train", "goes", "to the city"), ("train", "go_to", "city")),
        (("owl", "is a", "bird"), ("owl", "be", "bird")),
        *(
            (("Ada_Lovelace", v, "London"), ("Ada Lovelace", "was born in", "London"))
            for v in ("bornIn", "born_in", "born-in", "dbo:bornIn", "be_bear_in")
        ),
        (("drug", "doesn’t cure", "disease"), ("drug", "does not cure", "disease")),  # noqa: RUF001
        (("drug", "ca n't cure", "disease"), ("drug", "never cures", "disease")),
        (("no drug", "cures", "disease"), ("drug", "cures", "no disease")),
    ],
)
def test_two_wordings_of_one_phrase(model, written, plain):
    assert_allclose(*model.transform([written, plain]), atol=1e-6)


def test_a_passive_that_the_corpus_has_keeps_its_order(model):
    assert read(model, "Ada", "was born in", "London") == {
        **{"subject_head": "Ada", "predicate": "be_bear_in", "object_head": "London"},
        **{"passive": True, "negated": False, "composed": False},
        **{"known_share": 1.0, "unknown_words": []},
        **{"modality": None, "subject": "ada", "object": "london"},
    }
    other = read(model, "wine", "was sold in", "towns")
    assert (other["object_head"], other["composed"]) == ("wine", True)


def test_what_follows_a_passive_is_no_agent(model):
    passive, active = ("wine", "was sold", "a glass"), ("glass", "sold", "wine")
    assert heads(model, *passive) == (ABSENT, "sell", "wine")
    a, b, agentless = model.transform([passive, active, (ABSENT, "sold", "wine")])
    assert a @ b < 0.9
    roles = np.char.startswith(model.get_feature_names_out().astype(str), "roles")
    assert np.corrcoef(a[roles], agentless[roles])[0, 1] > 0.98


def test_a_passive_is_not_the_phrasal_verb_of_its_lemmas():
    words = "cat", "run", "run_by", "base", "base_on", "be_base_on", "quickly", "chase"
    table = WordTable.from_vectors(dict(zip(words, np.eye(8), strict=True)))
    lookup = WordLookup(table).fit([words[:3]])
    verbs = "run by", "runs by", "based on", "quickly chased"
    found = describe_phrases(lookup, [("cat", verb, "cat") for verb in verbs])
    assert found["predicate"].to_list() == ["run", "run_by", "be_base_on", "chase"]


def test_repeated_clitics_are_no_burden(subword):
    assert subword.transform([("x" + "'s" * 990, "n't" * 600, "cat")]).any()


@pytest.mark.parametrize(
    ("phrase", "negated"),
    [
        (("drug", "cannot cure", "disease"), True),
        (("drug", "no longer cures", "disease"), True),
        (("none of the drugs", "cure", "disease"), True),
        (("owl", "isn't", "a bird"), True),
        (("drug", "fails to cure", "disease"), True),
        (("drug", "is unable to cure", "disease"), True),
        (("drug", "hardly cures", "disease"), True),
        (("drug", "hasNo", "disease"), True),
        (("drug", "is No. 1 in", "town"), False),
        (("drug", "serial_no", "number"), False),
        (("NO drugs", "cure", "no fewer than 300 cats"), False),
        (("drug", "not only cures", "disease"), False),
        (("No. 1 drug", "cures", "disease"), False),
        (("no-name drug", "cures", "disease"), False),
    ],
)
def test_negation(model, phrase, negated):
    assert read(model, *phrase)["negated"] is negated


def test_known_share_and_unknown_words(model):
    phrases = [("the zorn chef", "blorfs", "onions"), ("chef", "cut", ABSENT)]
    frame = describe_phrases(model, pl.DataFrame(phrases, orient="row"))
    assert frame["known_share"].to_list() == [0.5, 1]
    assert frame["unknown_words"].to_list() == [["zorn", "blorfs"], []]


def test_the_warning_gives_the_share_of_rows(wide, model):
    phrases = [("the zorn chef", "cut", "onion"), *[("chef", "cut", "onion")] * 3]
    with pytest.warns(UserWarning, match=r"'zorn' \(noun\).* 1 of 4 rows \(25%\)"):
        model.transform(phrases)
    with pytest.raises(ValueError, match="1 of 4 rows"):
        SVOVectorizer(wide, handle_unknown="error").fit().transform(phrases)


def test_each_distinct_string_is_read_once(model, monkeypatch):
    seen, original = [], _reader.ArgumentReader.__call__
    monkeypatch.setattr(
        _reader.ArgumentReader, "__call__", lambda *a: seen.append(a[1]) or original(*a)
    )
    model.transform([("the cat", "saw", "the cat"), ("a chef", "cut", "the cat")] * 900)
    assert sorted(seen) == ["a chef", "the cat"]


@pytest.mark.parametrize("slot", range(3))
def test_a_slot_over_the_limit_is_refused_before_any_work(model, slot):
    phrase = ["cat", "cut", "cat"]
    phrase[slot] = "red " * 499 + "cats"
    assert describe_phrases(model, [phrase])["known_share"][0] > 0.99
    phrase[slot] += "s"
    for method in (model.transform, SVOVectorizer(model.corpus, words=0).fit):
        with pytest.raises(ValueError, match=r"row 1 has 2,001 .* limit is 2,000"):
            method([("cat", "cut", "cat"), phrase])


WORDS = "katze maus jagen grau der"
TABLE = WordTable.from_vectors(dict(zip(WORDS.split(), np.eye(5), strict=True)))
GERMAN = {
    "determiners": ["der", "die", "eine"],
    "negations": "nicht",
    "be": "werden wird wurde",
    "agent": "von",
    "prepositions": "von",
    "irregular": {"jagen": "jagte gejagt"},
}


@pytest.mark.parametrize("language", ["de", None])
def test_another_language_is_read_word_by_word(language):
    lookup = WordLookup(TABLE, language=language)
    phrases = lookup.fit_transform([("grau katze", "nicht jagen", "der maus")])
    assert phrases.words("verb") == ["jagen"]
    assert not phrases.negated[0]
    assert_allclose(phrases.vectors("subject"), [[0.8, 0, 0, 0.6, 0]], atol=1e-6)
    assert_allclose(phrases.vectors("object"), [[0, 0.8, 0, 0, 0.6]], atol=1e-6)


def test_another_language_brings_its_function_words(tmp_path):
    lookup = WordLookup(TABLE, language="de", function_words=GERMAN)
    passive = "die Mäuse", "wurde nicht gejagt von", "der Katze"
    model = make_pipeline(lookup, SVOComposer("kronecker")).fit([passive])
    save_model(model, tmp_path / "de")
    for each in (model, load_model(tmp_path / "de")):
        found = describe_phrases(each, [passive]).row(0)
        assert found[:8] == ("katze", "jagen", "maus", True, True, False, 1, [])
    lookup.set_params(function_words={"head": "first"}).fit([passive])
    assert heads(lookup, "katze maus", "jagen", "maus")[0] == "katze"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["der"], "must be None, 'en' or a mapping"),
        ({"artikel": "der"}, "must be one of .*'determiners'"),
        ({"determiners": [1]}, "must hold words"),
        ({"irregular": "jagte"}, "must be a mapping"),
        ({"numbers": {"jahr": "("}}, "patterns"),
        ({"spellings": {"(": "x"}}, "patterns"),
        ({"head": "left"}, "'first', 'last'"),
    ],
)
def test_bad_function_words(words, cause):
    with pytest.raises(ValueError, match=cause):
        WordLookup(TABLE, function_words=words).fit([("a", "b", "c")])


def test_read_phrases_survive_a_pickle(subword):
    phrases = subword.pipeline_[:-1].transform([("a red zorn", "wasn't cut by", "Q1")])
    stored = pickle.dumps(phrases)
    assert b"_reading" not in stored
    compose = subword.pipeline_[-1].transform
    assert_array_equal(compose(pickle.loads(stored)), compose(phrases))


PIECES = re.findall(
    r"\S+",
    """the no not n't was has been to by of in off cut born cutting is able 's ' - _ , (
    : / # . " 1990 US A
    NEG_ L: -LRB- ## &amp; more than has birth place nobody No
    cat red zorn ß İ 猫 \u0301 % http:// dbo:""",
)
SLOT = st.lists(st.sampled_from([*PIECES, *" " * 12]), min_size=1, max_size=9)
SLOT = (SLOT.map("".join) | SLOT.map(" ".join) | st.text(min_size=1)).filter(str.strip)


@pytest.mark.filterwarnings("ignore:.*unknown word")
@given(st.lists(st.tuples(SLOT, SLOT, SLOT), min_size=8, max_size=20))
def test_any_strings_give_features_that_do_not_depend_on_the_other_rows(
    model, subword, phrases
):
    for each in (model, subword):
        features = each.transform(phrases)
        assert np.isfinite(features).all()
        assert_allclose(each.transform(phrases[-1:]), features[-1:], atol=1e-5)


@pytest.mark.parametrize("space", "\t\xa0\u2009\u202f\u3000")
def test_any_space_separates_words(model, space):
    phrase = "the red cat", "was not cut by", "a chef"
    spaced = [text.replace(" ", space) for text in phrase]
    first, second = model.transform([phrase, spaced])
    assert first == pytest.approx(second, abs=1e-6)


def full_width(text):
    return "".join(c if c == " " else chr(ord(c) + 0xFEE0) for c in text)


@pytest.mark.parametrize(
    "phrase",
    [
        ("the red cat", "wasn't cut by", "a chef"),
        ("no cat", "cut", "$5m"),
        ("chef", "NEG_CUTS", "1998"),
    ],
)
def test_full_width_letters_are_read_as_plain_ones(subword, phrase):
    first, second = subword.transform([phrase, tuple(map(full_width, phrase))])
    assert first == pytest.approx(second, abs=1e-6)


def test_a_known_word_keeps_its_full_width_letters():
    word = full_width("nhk")
    table = WordTable([word, "tv"], np.eye(2), ["see"], [[1, 0]])
    rows = [(f"the {word}", "see", f"the {full_width('tv')}")]
    phrases = WordLookup(table).fit_transform(rows)
    assert [*phrases.words("subject"), *phrases.words("object")] == [word, "tv"]


def test_a_verb_form_that_the_dictionary_has_as_a_noun():
    table = WordTable(["gato"], [[1, 0]], ["cazar", "comprar"], np.eye(2))
    rows = [("gato", verb, "gato") for verb in ("caza", "compra", "mesa", "cazx")]
    phrases = WordLookup(table, language="es").fit_transform(rows)
    assert phrases.words("verb").tolist() == ["cazar", "comprar", "mesa", "cazx"]
