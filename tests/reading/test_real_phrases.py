"""What the pretrained model understands of phrases as other tools write them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline

import sktensorcomp as stc


@pytest.fixture(scope="module")
def pretrained():
    return stc.SVOVectorizer.pretrained().fit()


def read(model, *phrase):
    return stc.describe_phrases(model, [phrase]).row(0, named=True)


def table(text):
    """List (written, meant) from lines of ``meant: written | written``."""
    lines = (line.strip().split(": ", 1) for line in text.strip().splitlines())
    return [(each, meant) for meant, some in lines for each in some.split(" | ")]


VERBS = """
    like: would like | 'd like | did like | seems to like
    back: will back | ought to back
    near: can near
    saw: is sawing | will saw | sawed
    see: saw
    find: found | has found
    found: founded | will found
    fell: felled | will fell
    fall: fell
    wind: wound
    wound: wounded
    grind: ground
    lay: lay | laid
    lie_on: lay on
    shoot: shot
    bend: bent
    forgive: forgave
    swim: swam
    resell: resold
    span: span
    would: would
    water: water
    author: authored | authors
    regulate: NEGATIVELY_REGULATES | positively_regulates | UP_REGULATES
    be: ISA | rdf:type | 're
    be_at: AtLocation
    be_in: IN_COUNTRY
    be_base_in: BASED_IN_CITY | basedInCity
    be_bear_in: bornInYear | place of birth | birthplace | hasBirthPlace
    be_bear_on: date of birth | dbo:birthDate
    be_define_as: DefinedAs
    be_find_in: FOUND_IN | found in
    work_at: WORKS_AT_COMPANY
    die_of: cause of death
    have_spouse: spouse | hasSpouse
    have_sibling: sibling
    have_side_effect: side effects
    have_record_label: record label
    have: had a decline
    state: further stated
    be_version_of: is a modified version of
    be_mayor_of: was elected mayor of
    be_capable_of: is capable of lifting
"""


@pytest.mark.parametrize(("written", "verb"), table(VERBS))
def test_a_predicate_has_its_verb_and_keeps_both_roles(pretrained, written, verb):
    found = stc.describe_phrases(pretrained, [("a chef", written, "onion")]).row(0)
    assert found[:3] == ("chef", verb, "onion")
    assert not found[4]


def test_by_after_an_object_makes_no_passive(pretrained):
    found = read(pretrained, "the fire", "led to calls by", "workers")
    assert (found["subject_head"], found["passive"]) == ("fire", False)


HEADS = """
    vitamin: vitamin C | vitamin B12 | vitamin d
    hepatitis: hepatitis B
    people: more than ten people | at least a dozen people | as many as 20 people
    voter: about half of the voters | no fewer than two voters | nearly all voters
    vote: less than half the votes | 5 to 10 votes | two or more votes
    truthful: less than truthful | more truthful
    a320: Airbus A320
    Us: the us | the US
    firm: state - owned firms | state @-@ owned firms
    he: he's | he 'll
    snore: snore
    cell: human t cells
    mefloquine: mefloquine
"""


@pytest.mark.parametrize(("written", "head"), table(HEADS))
def test_an_argument_has_its_head(pretrained, written, head):
    found = stc.describe_phrases(pretrained, [(written, "cut", written)]).row(0)
    assert found[:5] == (head, "cut", head, False, False)


PREDICATES = """
    does not cure: does n't cure | does n ' t cure | doesn t cure
    does not cure: don t cure | doesn`t cure
    does not cure: does n&apos;t cure | ca n't cure | couldnt cure | NEG_CURES
    has cured: 's cured | 've cured | has/VBZ cured/VBN | has_VBZ cured_VBN
    has cured: [V: has cured] | <rel> has cured </rel> | has cur ##ed | has cur@@ ed
    has cured: \u2581has \u2581cur ed | has \u0120cur ed | ``has cured'' | cure-01
    is going to cure: is gon na cure
    is president of: [is] president [of]
    was born in: place of birth | birthPlace | BIRTH_PLACE
"""
ARGUMENTS = """
    the chef: ARG0: the chef | [ARG1: the chef] | <arg2> the chef </arg2> | T:the chef
    the chef: the/DT chef/NN | `` the chef '' | &quot; the chef &quot; | THE CHEF
    in Paris: L:in Paris
    a chef (a man): a chef -LRB- a man -RRB-
    nobody: no one | No-one
"""


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        *(([("drug", v, "pain") for v in pair]) for pair in table(PREDICATES)),
        *(([("she", "works", o) for o in pair]) for pair in table(ARGUMENTS)),
        (("France", "capital", "Paris"), ("Paris", "is the capital of", "France")),
        (("Emma", "author", "Austen"), ("Austen", "is the author of", "Emma")),
        (("car", "has_part", "wheel"), ("wheel", "is part of", "car")),
    ],
)
def test_two_spellings_of_one_phrase(pretrained, written, plain):
    assert_allclose(*pretrained.transform([written, plain]), atol=1e-5)


def test_numbered_identifiers_are_no_verb_senses(pretrained):
    features = pretrained.transform([(f"pump-0{i}", "is", "old") for i in (1, 2)])
    assert not np.allclose(*features, atol=1e-3)


@pytest.mark.parametrize(
    ("phrase", "negated"),
    [
        (("chef", "does not like", "onion"), True),
        (("aspirin", "NEG_TREATS", "gout"), True),
        (("ASPIRIN", "NEG_ASSOCIATED_WITH", "GOUT"), True),
        (("she", "declined to sign", "it"), True),
        (("she", "has yet to sign", "it"), True),
        (("sales", "declined to", "ten"), False),
        (("no fewer than ten firms", "made", "the No. 1 single"), False),
        (("a whale", "NOT_A", "fish"), True),
        (("she", "refused to back", "it"), True),
        (("nobody", "signed", "it"), True),
        (("she", "said", "Nothing"), True),
        (("No Americans", "signed", "it"), True),
        (("it", "has", "No side effects"), True),
        (("No Vaccine", "Causes", "Autism"), True),
        (("No Republicans", "backed", "it"), True),
        (("Ishiguro", "wrote", "dbr:Never_Let_Me_Go_(novel)"), False),
        (("she", "won", "No Nobel Prize"), True),
        (("Neither France nor Spain", "signed", "it"), True),
        (("not one cat", "came to", "town"), True),
        (("Ishiguro", "wrote", "Never Let Me Go"), False),
        (("No Country for Old Men", "won", "an Oscar"), False),
        (("the not disbanded army", "worried", "him"), False),
        (("cells", "produce", "NO"), False),
        (("she", "said", "no"), False),
        (("it", "never fails to cure", "gout"), False),
    ],
)
def test_denials_and_titles(pretrained, phrase, negated):
    assert read(pretrained, *phrase)["negated"] is negated


def test_an_adverb_of_a_label_counts(pretrained):
    verbs = "NEGATIVELY_REGULATES", "POSITIVELY_REGULATES", "negatively regulates"
    down, up, same = pretrained.transform([("gene", v, "protein") for v in verbs])
    assert down @ up < 0.99 < down @ same


@pytest.mark.parametrize(
    ("subject", "relation", "fitting"),
    [
        ("Nora", "place of birth", "Leeds"),
        ("Nora", "occupation", "teacher"),
        ("Nora", "spouse", "Peter"),
        ("Nora", "country of citizenship", "Peru"),
        ("Japan", "currency", "yen"),
        ("France", "capital", "Paris"),
        ("owl", "HAS_HABITAT", "forest"),
    ],
)
def test_a_relation_named_by_a_noun_prefers_its_kind(
    pretrained, subject, relation, fitting
):
    objects = [fitting, "a problem", "an effect", "an idea"]
    scores = pretrained.score_samples([(subject, relation, o) for o in objects])
    assert scores.argmax() == 0
    ((word, score),) = stc.complete_phrase(pretrained, (subject, relation, "?"), 1)
    assert score >= scores[0]
    assert score == pytest.approx(
        pretrained.score_samples([(subject, relation, word)])[0], abs=1e-3
    )


def test_such_a_relation_is_no_unknown_word():
    model = stc.SVOVectorizer.pretrained(handle_unknown="error").fit()
    assert model.transform([("Nora", "has_occupation", "teacher")]).any()


def test_rows_in_capitals_are_read_as_in_lower_case(pretrained):
    rows = [
        ("it", "was sold by", "the bush who won"),
        ("a law banning guns", "applies", "to apples"),
        (stc.ABSENT, "based_in_city", "leeds"),
    ]
    capitals = [[each.upper() for each in row] for row in rows]
    mixed = ("US", "sold", "IT")
    found = pretrained.transform([*capitals, mixed])
    assert_allclose(found, pretrained.transform([*rows, mixed]), atol=1e-5)
    assert read(pretrained, *mixed)["subject_head"] == "Us"


def test_so_are_real_tuples(pretrained, shared_data):
    lines = (shared_data / "judgements/dev/openie.tsv").read_text().splitlines()[1:]
    lower, upper = (
        pretrained.transform([case(line).split("\t")[1:] for line in lines])
        for case in (str.lower, str.upper)
    )
    assert_allclose(upper, lower, atol=1e-5)


def test_a_verb_in_context_has_other_verbs_for_neighbours(pretrained):
    found = [v for v, _ in stc.most_similar_verbs(pretrained, "family run business")]
    assert found[0] == "operate"
    assert not any("run" in verb.split("_") for verb in found)


def test_a_row_of_lemmas_keeps_its_verb(pretrained):
    rows = {
        ("gates", "found", "microsoft"): "found",
        ("army", "wound", "soldier"): "wound",
        ("scientist", "author", "paper"): "author",
        (stc.ABSENT, "found", "company"): "found",
        ("police", "found", "a body"): "find",
        ("researchers", "found", "evidence"): "find",
        ("Columbus", "found", "gold"): "find",
        ("hunter", "shot", "deer"): "shoot",
        ("athlete", "swam", "mile"): "swim",
    }
    found = stc.describe_phrases(pretrained, list(rows))
    assert found["predicate"].to_list() == list(rows.values())
    completions = dict(stc.complete_phrase(pretrained, "entrepreneur ? company"))
    (score,) = pretrained.score_samples([("entrepreneur", "found", "company")])
    assert completions["found"] == pytest.approx(score, abs=1e-3)


def test_a_stand_in_learns_nothing_from_its_word(wide):
    model = make_pipeline(stc.WordLookup(wide.contexts), stc.TuckerCoreBuilder("count"))
    known = ("chef", "cut", "onion")
    expected = model.fit([known])[-1].verb_matrices_
    with pytest.warns(UserWarning, match="'hepatotoxicity'.*left out of the fit"):
        model.fit([known, ("drug", "cut", "hepatotoxicity")])
    assert_allclose(model[-1].verb_matrices_, expected)


def test_unknown_words_differ_by_default(wide):
    phrases = [(subject, "cure", "disease") for subject in ("metformin", "Putin")]
    steps = stc.PMIWeighter(), stc.SVOComposer("add")
    for model in (
        stc.SVOVectorizer(wide),
        stc.SVOVectorizer.van_de_cruys_2013(wide, 5),
        make_pipeline(stc.WordLookup(wide.contexts), *steps),
        make_pipeline(*steps),
    ):
        first, second = model.fit(wide.triples).transform(phrases)
        assert first @ second < 0.999
