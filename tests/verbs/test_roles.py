import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize

import sktensorcomp as stc
from sktensorcomp import ABSENT, RoleVectorBuilder, SVOVectorizer
from sktensorcomp.base import _steps
from sktensorcomp.core import ARGUMENTS
from sktensorcomp.verbs._roles import _nearest_nouns

pytestmark = pytest.mark.filterwarnings("error")


def unit(vector):
    return normalize([vector])[0]


def plain_features(model, corpus, phrase):
    """The formula of "roles", with dense weights from the corpus's pairs."""
    table, roles = model.pipeline_["words"].table_, model.pipeline_["verbs"].model_
    verb, fillers = roles.verbs.index(phrase[1]), roles.fillers
    topic = unit(
        table.verb_rows[table.verbs.index(phrase[1])] - table.verb_rows.mean(0)
    )
    vectors, nouns, fits = [], [], []
    for side, (role, noun) in enumerate(zip(ARGUMENTS, phrase[::2], strict=True)):
        counts = np.zeros((len(roles.verbs), len(table.nouns)))
        for v, _, n, count in corpus.pairs.filter(role=role).rows():
            counts[roles.verbs.index(v), table.nouns.index(n)] = count
        ppmi = stc.PMIWeighter(smoothing=0.75).fit_transform(counts)
        weights = np.sqrt(ppmi[verb]) * np.log1p(counts[verb])
        vector, own = 0.25 * unit(roles.slopes[side, verb]), 0 * fillers[0]
        alone = [ABSENT, phrase[1], ABSENT]
        if noun is not ABSENT:
            i, alone[2 * side] = table.nouns.index(noun), noun
            own, near = fillers[i], roles.neighbors[i]
            closeness = np.maximum(fillers[near] @ own, 0) ** 2
            vector += closeness * weights[near] @ fillers[near]
            topic += unit(table.noun_rows[i])
        vectors.append(unit(vector))
        nouns.append(0.5 * own)
        fits.append(0.3 * np.tanh(model.score_samples([alone])[0] / 4))
    return unit(np.hstack([unit(topic), 0.7 * vectors[0], vectors[1], *nouns, fits]))


def test_features_are_the_plain_formula(corpus, monkeypatch):
    verbs = RoleVectorBuilder(n_neighbors=9)
    model = SVOVectorizer(corpus, verbs=verbs, composition="roles").fit()
    phrases = corpus.triples.drop("count")[::97].rows()[::-1]
    phrases += [(ABSENT, "verb1", "noun2"), (ABSENT, "verb3", ABSENT)]
    expected = [plain_features(model, corpus, phrase) for phrase in phrases]
    assert_allclose(model.transform(phrases), expected, atol=1e-5)
    monkeypatch.setattr(_steps, "_VALUES_PER_BATCH", 100)  # many, in threads
    assert_allclose(
        model.set_params(n_jobs=2).fit_transform(phrases), expected, atol=1e-5
    )


def test_neighbours_are_the_nearest_candidates():
    nouns = normalize(np.random.default_rng(0).normal(size=(30, 5)))
    candidates = np.arange(0, 30, 2)
    ids, cosines = _nearest_nouns(nouns, candidates, 4, 2, False)
    expected = candidates[np.argsort(nouns @ nouns[candidates].T)[:, -4:]]
    assert_array_equal(ids, np.sort(expected))
    assert_allclose(cosines, np.einsum("ik,ijk->ij", nouns, nouns[ids]))


def test_a_verb_with_one_pair_degrades_gracefully(corpus):
    others = corpus.triples.filter(pl.col("verb") != "verb0").rows()
    triples = [*others, (ABSENT, "verb0", "noun1", 1)]
    model = SVOVectorizer(stc.Corpus.from_tables(corpus.contexts, triples)).fit()
    a, near, far = model.transform([("noun0", "verb0", f"noun{i}") for i in (1, 5, 2)])
    assert a @ near > a @ far


@pytest.mark.parametrize(("method", "gap"), [("roles", 0.01), ("facts", 0.05)])
def test_unknown_words_leave_the_known_ones(corpus, method, gap):
    """An unknown noun is less plausible than none, and has the mean's affinities."""
    model = SVOVectorizer(corpus, composition=method, handle_unknown="ignore").fit()
    rows = [("zzz", "verb0", "noun1"), (ABSENT, "verb0", "noun1"), ("x", "y", "z")]
    unknown, absent, nothing = model.transform(rows)
    assert unknown @ absent == pytest.approx(1, abs=gap)
    assert np.linalg.norm(nothing) == pytest.approx(1)


def test_held_out_triples_fit_their_roles(corpus):
    triples = corpus.triples.sample(fraction=1, shuffle=True, seed=0)
    words = stc.WordLookup(corpus.contexts), stc.PMIWeighter(), stc.WhitenedSVD()
    model = make_pipeline(*words, RoleVectorBuilder(), stc.SVOComposer("roles"))
    assert model.fit(triples[300:]).score(triples[:300]) > 0.8


def test_matrices_join_the_typical_subject_and_object(corpus):
    model = SVOVectorizer(
        corpus, verbs=RoleVectorBuilder(), composition=stc.SVOComposer(normalize=False)
    )
    with pytest.warns(UserWarning, match="rank one"):
        model.fit()
    step, table = model.pipeline_["verbs"], model.pipeline_["words"].table_
    V = step.verb_matrices_[0]
    assert_allclose(model.transform([(ABSENT, "verb0", ABSENT)])[0], V.ravel())
    s, o = table.noun_rows[table.nouns.ids(["noun0", "noun1"])]
    assert s @ V @ o > 0.5 > o @ V @ s


def test_roles_from_a_plain_matrix(corpus):
    verbs = stc.TuckerCoreBuilder()
    model = SVOVectorizer(corpus, verbs=verbs, composition="roles").fit()
    V, table = model.pipeline_["verbs"].core_[0], model.pipeline_["words"].table_
    s, o = table.noun_rows[table.nouns.ids(["noun0", "noun1"])]
    frame = model.set_output(transform="pandas").transform(
        [("noun0", "verb0", "noun1")]
    )
    for block, expected in (("subject_role", V @ o), ("object_role", s @ V)):
        assert_allclose(
            unit(frame.filter(like=block).iloc[0]), unit(expected), atol=1e-5
        )


def test_a_step_is_refused_on_other_nouns(corpus):
    step = SVOVectorizer(corpus).fit().pipeline_["verbs"]
    table = stc.WordTable(["cat", "owl"], np.eye(2, 4))
    with pytest.raises(ValueError, match="fitted on other words"):
        step.transform(stc.WordLookup(table).fit_transform([("cat", "see", "owl")]))


def test_a_vector_alone_does_not_make_a_verb():
    words = ["cat", "mouse", "owl", "chase", "chased", "eat"]
    table = stc.WordTable.from_vectors(dict(zip(words, np.eye(6), strict=True)))
    triples = [("cat", "chase", "mouse"), ("owl", "eat", "mouse")]
    model = SVOVectorizer(stc.Corpus.from_tables(table, triples)).fit()
    assert_array_equal(*model.transform([triples[0], ("cat", "chased", "mouse")]))
    assert [verb for verb, _ in stc.most_similar_verbs(model, triples[0])] == ["eat"]
    with pytest.warns(UserWarning, match="'owl' .verb."):
        model.set_params(handle_unknown="warn").fit_transform([("cat", "owl", "mouse")])
