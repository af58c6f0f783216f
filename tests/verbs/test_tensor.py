"""The default verb step's plausibility: the tensor of triples, smoothed."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize

import sktensorcomp as stc
from sktensorcomp import ABSENT
from sktensorcomp.base import StoredVerbs, VerbModel
from sktensorcomp.core import Part, Vocabulary, parts_of, table_of

GROUPS = {name: [f"{name}{i}" for i in range(8)] for name in "abxy"}


def fitted(table, triples, **params):
    verbs = stc.RoleVectorBuilder(random_state=0, **params)
    steps = stc.WordLookup(table), verbs, stc.SVOComposer("roles")
    return make_pipeline(*steps).fit(triples)


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    centres = dict(zip(GROUPS, rng.normal(size=(4, 12)), strict=True))
    nouns = [noun for group in GROUPS.values() for noun in group]
    rows = [centres[noun[0]] + 0.3 * rng.normal(size=12) for noun in nouns]
    verbs = rng.normal(size=(2, 12))
    verbs = np.vstack([verbs, verbs[0] + 0.01])
    return stc.WordTable(nouns, rows, ["match", "cross", "pair"], verbs)


def clauses(pairings):
    """Each noun with all of its partner group but the one of its own number."""
    return [
        (s, verb, o)
        for verb, groups in pairings.items()
        for first, second in groups
        for s, o in product(GROUPS[first], GROUPS[second])
        if s[1] != o[1]
    ]


def test_triples_decide_where_all_pairs_are_alike(table):
    """Each verb has the same nouns, and each subject meets each object as often."""
    pairings = {"match": ["ax", "by"], "cross": ["ay", "bx"]}
    model = fitted(table, clauses(pairings))
    for verb, groups in pairings.items():
        for first, second in groups:
            best = stc.complete_phrase(model, (f"{first}0", verb, "?"), k=8)
            assert {word for word, _ in best} == set(GROUPS[second])  # one is unseen
            ((found, _),) = stc.complete_phrase(
                model, (f"{first}0", "?", f"{second}0"), 1
            )
            assert found == verb


def test_a_verb_with_no_triples_is_known_by_its_word_vector(table):
    model = fitted(table, clauses({"match": ["ax"], "cross": ["by"]}))
    like_match, like_cross = model.score_samples(
        [("a0", "pair", ABSENT), ("b0", "pair", ABSENT)]
    )
    assert like_match > like_cross + 0.5


def test_a_name_that_is_left_out_of_the_roles_is_judged_by_its_vector(table):
    nouns, rows = [*table.nouns, "Ada", "Kim"], table.noun_rows[[*range(32), 16, 16]]
    frequencies = np.array([50.0] * 32 + [1, 5000])
    words = Part(Vocabulary(nouns), rows, frequencies)
    table = table_of([words, *parts_of(table)[1:]], None)
    triples = clauses({"match": ["ax"], "cross": ["by"]})
    triples += [("a0", "match", "Ada"), ("a0", "match", "Kim")]
    model = fitted(table, triples, names=False)
    assert model[1].model_.pair_nouns.max() < 32
    rare, frequent, unfit = model.score_samples(
        [("a1", "match", noun) for noun in ("Ada", "Kim", "y0")]
    )
    assert frequent == pytest.approx(rare, abs=1e-3)
    assert frequent > unfit


def test_scores_follow_the_documented_formula(corpus):
    model = stc.SVOVectorizer(corpus).fit()
    table, M = model.pipeline_["words"].table_, model.pipeline_["verbs"].model_
    words, counts = normalize(table.noun_rows), {}
    for s, v, o, count in corpus.triples.rows():
        for key in ((0, v, s), (1, v, o)):
            counts[key] = counts.get(key, 0) + count**0.75

    def plain(subject, verb, obj):
        v, fits, offsets = M.verbs.index(verb), [0, 0], np.zeros((2, words.shape[1]))
        for role, noun in enumerate((subject, obj)):
            if noun != ABSENT:
                n = table.nouns.index(noun)
                x = M.slopes[role, v] @ (M.fillers[n] - M.role_origins[role])
                fits[role] = np.arcsinh(x / 2) + 0.04 * x
                fits[role] += 0.2 * np.log1p(counts.get((role, verb, noun), 0))
                fits[role] += M.noun_biases[role, n] + M.verb_biases[role, v]
                offsets[role] = words[n] - M.centres[role, v]
        own = M.core_axes[0] @ M.cores[list(M.core_verbs).index(v)] @ M.core_axes[1].T
        joint = np.arcsinh(offsets[0] @ (M.shared_core + own) @ offsets[1] / 4)
        if joint > 0:
            likeness = np.dot(*M.fillers[table.nouns.ids([subject, obj])])
            joint *= (1 + np.tanh(min(fits) / 3)) * (1 - max(likeness, 0) ** 1.5)
        return sum(fits) + 3.1 * joint

    nouns = [ABSENT, *table.nouns[::9]]
    phrases = list(product(nouns, M.verbs[:5], nouns))
    expected = [plain(*phrase) for phrase in phrases]
    assert_allclose(model.score_samples(phrases), expected, atol=2e-3)


def test_threads_and_tiny_weights_change_nothing(table):
    triples = clauses({"match": ["ax", "by"], "cross": ["ay"]})
    one, two = (fitted(table, triples, n_jobs=n)[1].model_ for n in (1, 2))
    shares = fitted(table, [(*triple, 1e-6) for triple in triples])[1].model_
    for name, array in one.arrays.items():
        assert_array_equal(two.arrays[name], array)
    for name in ("shared_core", "cores", "pair_logs"):
        assert_allclose(shares.arrays[name], one.arrays[name], atol=1e-6)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "triples",
    [
        [("cat", "see", "cat")],
        [("cat", "see", "owl")],
        [("cat", "sleep", ABSENT), ("owl", "fly", ABSENT)],
        [("cat", "see", ABSENT, 1e12), (ABSENT, "see", "owl", 1e-3)],
    ],
)
def test_the_smallest_corpora_give_finite_scores(triples):
    corpus = stc.Corpus.from_tables(triples=triples)
    model = stc.SVOVectorizer(corpus, handle_unknown="ignore").fit()
    nouns, verb = ["cat", "owl", "zzz", ABSENT], triples[0][1]
    scores = model.score_samples(list(product(nouns, [verb, "zzz"], nouns)))
    assert np.abs(scores).max() < 50
    for phrase in (("cat", verb, "?"), ("?", verb, ABSENT), ("cat", "?", "cat")):
        assert np.isfinite([x for _, x in stc.complete_phrase(model, phrase)]).all()


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("pair_nouns", lambda nouns: nouns + 1000),
        ("neighbors", lambda neighbors: neighbors + 1000),
        ("closeness", lambda closeness: closeness[:, 1:]),
        ("core_verbs", lambda verbs: verbs + 1),
        ("slopes", lambda slopes: slopes[:, 1:]),
    ],
)
def test_arrays_that_do_not_suit_the_words_are_refused(table, name, change):
    model = fitted(table, triples := clauses({"match": ["ax"], "cross": ["by"]}))
    M = model[1].model_
    arrays = M.arrays | {name: change(M.arrays[name])}
    broken = VerbModel.from_arrays(M.kind, M.verbs, M.n_components, arrays)
    with pytest.raises(ValueError, match=r"does not match|must be <"):
        StoredVerbs(broken).fit(model[0].transform(triples))
