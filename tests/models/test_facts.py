"""The default model tells facts apart, and knows one fact in other words."""

from itertools import combinations, product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import sktensorcomp as stc
from sktensorcomp import ABSENT, SVOVectorizer
from sktensorcomp.base import _steps
from sktensorcomp.compose import _facts

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def model():
    return SVOVectorizer().fit()


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


def cosines(model, first, *others):
    features = model.transform([first, *others])
    return features[1:] @ features[0]


def blocks(model, phrases):
    """Return the features by block, as they are before their weights."""
    P = model.pipeline_[:-1].transform(phrases)
    return _facts.facts(P)


OTHER_THINGS = """
    patients with diabetes | patients without diabetes
    patients who smoke | patients who do not smoke
    a vote for the bill | a vote against the bill
    a flight to Paris | a flight from Paris
    the day before the war | the day after the war
    all people | some people | most people | few people
    over 50 people | under 50 people | 50 people
    the president | the former president | the first president | the second president
    smokers | non-smokers
    North Korea | South Korea
    East Germany | West Germany
    Barack Obama | Michelle Obama
    Bank of America | Bank of England
    Henry VII | Henry VIII
    $5 million | $50 million | €5 million
    5 mg | 5 g | 5 | -5
    3 to 1 | 1 to 3
    4 July 1951 | 7 April 1951 | 4 July 1952
    type 1 diabetes | type 2 diabetes
    vitamin A | vitamin D
    5 mM | 5 mm
    £5 | 5 lb
    3M | 3 metres
    the under-18 team | the over-18 team
    https://wiki.acme.com/page/Home | https://wiki.ibm.com/page/Home
    HIV | HIV-
    CD4+ cells | CD4- cells
    C | C++ | C#
    AIDS | aid
    WHO | who
    digoxin | dioxin
    antiemetics | emetics
    hypertension | hypotension
    Q42 | Q43
    https://apple.com/about | https://ibm.com/about
    http://dbpedia.org/resource/Paris#History | http://dbpedia.org/resource/Rome#History
"""
OTHER_EVENTS = """
    bought | might buy | will buy | must buy | can buy | plans to buy | allegedly bought
    says no to | does not say to
    bought | almost bought
    must not buy | does not have to buy
    shows in vitro effect on | shows no in vitro effect on
    flew to | flew from
    P31 | P279
"""


@pytest.mark.parametrize(
    ("slot", "line"),
    [*product((0, 2), lines(OTHER_THINGS)), *product([1], lines(OTHER_EVENTS))],
)
def test_different_facts_have_different_vectors(model, slot, line):
    for pair in combinations(line.split(" | "), 2):
        phrases = np.array([("the report", "mentions", "the plan")] * 2, dtype=object)
        phrases[:, slot] = pair
        assert cosines(model, *map(tuple, phrases)) < 0.93, pair


QUANTITIES = """
    5000000 dollar: $5m | $5 million | five million dollars | 5,000,000 USD
    3000000000 pound: £3bn | 3 billion pounds | GBP 3 billion
    12 percent: 12% | 12 per cent | twelve percent | 12 pct
    5 kilometre: 5km | 5 kilometres | five kilometers
    -5 kilometre: -5 km | -5 kilometres
    2.5 kilogram: 2.5 kg | 2.50 kilograms | 2.5kg
    37 celsius: 37 °C | 37°C | 37 degrees Celsius
    0.5 milligram: .5 mg | 0.5 MG
    -5: -5 | \u22125 | -5.0
    1000000: 1 000 000 | one million
    5 to 10 milligram: 5-10 mg | 5\u201310 mg | 5 to 10 milligrams
    5000000 dollar to 9000000 dollar: $5-9 million | $5 million to $9m
    world war 1: World War I | World War 1
    205: 205 | two hundred and five
    500000: 500,000 | half a million
    24 egg: 24 eggs | two dozen eggs | twenty-four eggs
    type 2 diabetes: type 2 diabetes | type II diabetes | type two diabetes
    third king: the 3rd king | the third king
    4 july 1951: July 4th, 1951 | 1951-07-04 | the 4th of July, 1951 | 4-Jul-1951
    25 december 2001: 25/12/2001 | 12/25/2001 | 25.12.2001 | Dec. 25, 2001
"""


@pytest.mark.parametrize("line", lines(QUANTITIES))
def test_a_quantity_is_the_same_however_it_is_written(model, line):
    standard, spellings = line.split(": ")
    phrases = [(text, "concerns", text) for text in spellings.split(" | ")]
    found = stc.describe_phrases(model, phrases)
    assert {*found["subject"], *found["object"]} == {standard}
    assert np.ptp(model.transform(phrases), axis=0).max() < 1e-5


@pytest.mark.parametrize(
    ("written", "standard"),
    {
        "The red onions": "red onion",
        "patients without diabetes": "patient without diabetes",
        "5m": "5 metre",
        "04/07/1951": "04/07/1951",  # either number may be the month
        "007": "007",
        "version 3.10": "version 3.10",
        "1.2.3": "1.2.3",
        "one and two": "one and two",
        "AIDS": "aids",
        "A-12": "a 12",
        "the IV drip": "iv drip",
        "5m people": "5 m people",
        "CEOs": "ceo",
        "Henry Vİ": "henry vi",
    }.items(),
)
def test_standard_forms(model, written, standard):
    found = stc.describe_phrases(model, [(ABSENT, "was seen by", written)])
    assert found.select("subject", "object").row(0) == (standard, ABSENT)


@pytest.mark.parametrize(
    ("predicate", "modality", "negated"),
    [
        ("has bought", None, False),
        ("might buy", "possibility", False),
        ("will not buy", "future", True),
        ("has to buy", "necessity", False),
        ("plans to buy", "intention", False),
        ("allegedly bought", "report", False),
        ("will reportedly buy", "future report", False),
        ("can buy", "ability", False),
        ("cannot buy", None, True),
        ("couldn't buy", None, True),
        ("says no to", None, False),
        ("_", None, False),
    ],
)
def test_hedges_are_named(model, predicate, modality, negated):
    found = stc.describe_phrases(model, [("the firm", predicate, "the bank")])
    assert found.select("modality", "negated").row(0) == (modality, negated)


def test_a_hedge_is_between_the_fact_and_its_denial(model):
    verbs = "might tighten", "may tighten", "tightens", "does not tighten"
    same, plain, denied = cosines(model, *[("Nora", v, "the rope") for v in verbs])
    assert same == pytest.approx(1, abs=1e-5)
    assert same - 0.1 > plain > denied + 0.3


@pytest.mark.parametrize(
    ("predicate", "converse"),
    [
        ("taught", "learned from"),
        ("is heavier than", "is lighter than"),
        ("is richer than", "is poorer than"),
        ("is wider than", "is narrower than"),
        ("is above", "is below"),
    ],
)
def test_a_converse_crosses_the_roles(model, predicate, converse):
    crossed, *others = cosines(
        model,
        *(("Nora", predicate, "Peter"), ("Peter", converse, "Nora")),
        *(("Nora", converse, "Peter"), ("Peter", predicate, "Nora")),
    )
    assert crossed > max(others) + 0.1


def test_only_a_symmetric_predicate_survives_a_swap(model):
    def swapped(*predicates):
        phrases = [("Nora", predicate, "Peter") for predicate in predicates]
        return [cosines(model, phrase, phrase[::-1]) for phrase in phrases]

    symmetric = swapped("quarrelled with", "is the cousin of", "coexists with")
    assert min(symmetric) > max(swapped("kicked", "scolded", "kidnapped")) + 0.2


@pytest.mark.parametrize(
    ("verb", "synonym", "opposite"),
    [
        ("widened", "broadened", "narrowed"),
        ("heats", "warms", "cools"),
        ("adores", "cherishes", "detests"),
        ("cheered", "applauded", "booed"),
        ("accelerates", "hastens", "slows"),
    ],
)
def test_a_synonym_outranks_an_opposite_a_denial_and_a_swap(
    model, verb, synonym, opposite
):
    phrases = [("Nora", v, "Peter") for v in (verb, synonym, opposite, f"never {verb}")]
    alike, opposed, denied, swapped = cosines(model, *phrases, phrases[0][::-1])
    assert alike > max(opposed + 0.3, denied + 0.3, swapped + 0.05)


def test_an_unknown_word_means_what_its_pieces_do(model):
    drugs = "zorbamycin", "streptomycin", "trombone"
    phrases = [("she", "took", drug) for drug in drugs]
    assert stc.describe_phrases(model, phrases)["unknown_words"][0][0] == drugs[0]
    new, near, far = model.pipeline_[:-1].transform(phrases).vectors("object")
    assert new @ near > new @ far + 0.2


def slots(model, phrase):
    """Return the complex codes of the three slots, and the predicate's marks."""
    P = model.pipeline_[:-1].transform([phrase])
    _, (predicate,), (turns,) = _facts._predicates(P, "verb")
    s, o = (_facts._arguments(P, slot)[1][0] for slot in ("subject", "object"))
    return s, np.repeat(predicate[::2] + 1j * predicate[1::2], 3), o, turns


def real(z):
    return np.column_stack([z.real, z.imag]).ravel()


@pytest.mark.parametrize(
    ("phrase", "sign"),
    [
        (("the old chef", "cut", "3 red onions"), 1),
        (("Ada", "might not visit", "North Korea"), -1),
        (("qzx", "frobnicates", "them"), 1),
    ],
)
def test_product_and_sense_are_their_plain_formulas(model, phrase, sign):
    s, v, o, turns = slots(model, phrase)
    found, T = blocks(model, [phrase]), np.outer(s, o)
    both, contrast = (np.roll(M, 1, axis=1).diagonal() for M in (T + T.T, T - T.T))
    halves = [x / np.sqrt(np.mean(abs(x) ** 2)) for x in (both[:96], contrast[96:])]
    expected = real(sign * turns * v * np.hstack(halves))
    assert_allclose(found["product"][0], expected / np.linalg.norm(expected), atol=1e-4)
    roles = found["roles"][0]
    phases = np.exp(1j * np.angle(sign * turns * s * o))[: len(roles)]
    assert_allclose(found["sense"][0], real(roles * phases), atol=1e-4)
    assert found["denial"][0] == (sign < 0)


def test_the_cosine_of_products_is_about_the_product_of_cosines(model):
    phrases = list(
        product(
            ["the chef", "an old chef", "Norway"],
            ["sliced", "chopped", "painted"],
            ["onions", "red onions", "a fence"],
        )
    )
    expected = 1
    for codes in list(zip(*(slots(model, p) for p in phrases), strict=True))[:3]:
        units = np.array([z / np.linalg.norm(z) for z in codes])
        expected = expected * (units @ units.conj().T).real
    found = blocks(model, phrases)["product"]
    errors = abs(found @ found.T - expected)
    assert np.mean((expected > 0.3) & (expected < 0.9)) > 0.05
    assert errors.mean() < 0.06
    assert errors.max() < 0.25


def test_a_row_depends_on_neither_its_batch_nor_the_threads(model, monkeypatch):
    nouns = ABSENT, "$5m", "no qzx-12", "in 1990", "by Ada", "The Who"
    phrases = list(product(nouns, ["might cut", "was written in", "zorns"], nouns))
    alone = np.vstack([model.transform([phrase]) for phrase in phrases])
    monkeypatch.setattr(_steps, "_VALUES_PER_BATCH", 10_000)
    one, two = (SVOVectorizer(n_jobs=n).fit_transform(phrases) for n in (1, 2))
    assert_array_equal(one, two)
    assert_allclose(one, alone, atol=1e-5)


def test_a_corpus_in_another_language_gets_the_same_blocks(model):
    animals = "katze", "maus", "hund", "vogel", "fuchs"
    triples = [
        (s, verb, o, 1 + (i + j) % 4)
        for i, verb in enumerate(["jagen", "sehen", "fressen"])
        for j, (s, o) in enumerate(combinations(animals[i:] + animals[:i], 2))
    ]
    words = {"determiners": "die eine", "articles": "die eine", "negations": "nicht"}
    corpus = stc.Corpus.from_tables(triples=triples)
    german = SVOVectorizer(corpus, language="de", function_words=words).fit()
    assert german.pipeline_[-1].block_weights_ == model.pipeline_[-1].block_weights_
    same, *others = cosines(
        german,
        *(("Katze", "jagen", "2 Maus"), ("die Katze", "jagen", "2 Mäuse")),
        *(("katze", "nicht jagen", "2 maus"), ("2 maus", "jagen", "katze")),
        *(("katze", "jagen", "3 maus"), ("hund", "jagen", "2 maus")),
    )
    assert same > 0.98  # a string with an unknown word, as 2 is here, is hashed too
    assert max(others) < 0.9


def test_a_refused_parameter_leaves_the_pretrained_verbs():
    model = SVOVectorizer()
    with pytest.raises(ValueError, match="typo"):
        model.set_params(verbs__typo=1)
    assert model.verbs is None


def test_a_search_over_the_words_of_pretrained_keeps_its_vectors():
    model = SVOVectorizer.pretrained(composition="add").set_params(words="passthrough")
    phrases = [("Google", "bought", "a startup")]
    expected = SVOVectorizer(composition="add").fit_transform(phrases)
    assert_array_equal(model.fit_transform(phrases), expected)


def test_trigrams_are_hashed_within_each_word():
    words = ["banana", "", "a", "bandana", "日本"]
    letters = np.array([ord(letter) for letter in "".join(words)], np.uint32)
    rows = _facts._trigrams(letters, np.array([*map(len, words)])).toarray()
    trigrams = [[f"<{w}>"[i : i + 3] for i in range(len(w))] for w in words]
    expected = [
        [sum(map(b.count, a)) / max(len(a) * len(b), 1) ** 0.5 for b in trigrams]
        for a in trigrams
    ]
    np.testing.assert_allclose(rows @ rows.T, expected, atol=1e-6)
