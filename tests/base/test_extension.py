"""A user's own steps, wherever the built-in ones work."""

import pickle
import re
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, normalize

import sktensorcomp as stc
from sktensorcomp import inspection
from sktensorcomp.base import (
    BaseComposition,
    BaseVerbStep,
    BaseWordStep,
    VerbMatrices,
    VerbModel,
)

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

PAGE = Path(__file__).parents[2] / "docs" / "extending.md"
# The page on a toy corpus. tests/test_docs.py runs it as it is.
TEXT = re.sub(r"load_wikipedia\(\).*", "load_wikipedia()", PAGE.read_text("utf-8"))
TEXT = TEXT.replace("load_wikipedia", "make_corpus")
TEXT = TEXT.replace("team win game", "noun0 verb0 noun1")
FORMULA, CLASSES = re.findall("```python\n(.*?)```", TEXT, re.DOTALL)
PHRASES = [(f"noun{i}", f"verb{i % 5}", f"noun{2 * i + 1}") for i in range(8)]
PAIRS = [a + b for a, b in zip(PHRASES[:4], PHRASES[4:], strict=True)]


def run_script(folder, code):
    (folder / "script.py").write_text(f"{FORMULA}\n{CLASSES}\n{code}")
    return subprocess.check_output([sys.executable, "script.py"], cwd=folder, text=True)


@pytest.fixture(scope="module")
def page():
    exec(FORMULA + CLASSES, namespace := {"__name__": __name__})
    return namespace


def test_the_page_adds_one_of_each_in_under_30_lines(page):
    assert len(CLASSES.splitlines()) < 30
    table = page["model"].pipeline_["words"].table_
    vector = dict(zip(table.nouns, table.noun_rows, strict=True))
    triples = page["corpus"].triples.filter(verb="verb0").rows()
    diagonal = sum(count * vector[s] * vector[o] for s, _, o, count in triples)
    who, what = normalize([diagonal * vector["noun1"], diagonal * vector["noun0"]])
    expected = normalize([[*0.5 * who, *what]])
    assert_allclose(page["model"].transform(PHRASES[:1]), expected, atol=1e-6)
    assert page["model"].get_feature_names_out()[[0, -1]].tolist() == ["who0", "what3"]


def test_the_one_line_formula_is_the_built_in_one(page, corpus):
    own, built_in = (
        stc.SVOVectorizer(corpus, verbs=stc.TuckerCoreBuilder(), composition=each)
        for each in (page["formula"], "copy_subject")
    )
    phrases = [*PHRASES, (stc.ABSENT, "verb1", "noun2")]
    features = normalize(own.fit_transform(phrases))
    assert_allclose(features, built_in.fit_transform(phrases), atol=1e-6)
    with pytest.warns(UserWarning, match="2 unknown words") as caught:
        own.set_params(handle_unknown="warn").fit_transform([("zzz", "zzz", "noun1")])
    assert len(caught) == 1
    with pytest.raises(ValueError, match="'zzz'"):
        own.set_params(handle_unknown="error").fit_transform([("zzz", "verb0", "zzz")])


def test_a_formula_that_applies_the_default_verbs_is_refused(page, corpus):
    for model in (stc.SVOVectorizer(corpus), stc.SVOVectorizer.pretrained()):
        with pytest.raises(ValueError, match=r"verbs=TuckerCoreBuilder\(\)"):
            model.set_params(composition=page["formula"]).fit()
        assert not hasattr(model, "pipeline_")
        nouns = FunctionTransformer(lambda P: P.vectors("subject"))
        model.set_params(composition=nouns).fit()
        model.set_params(composition=FunctionTransformer(lambda P: 1 / 0)).fit()
        with pytest.raises(ZeroDivisionError):
            model.transform(PHRASES)


def test_no_composition_of_matrices_gets_role_vectors_silently(page, corpus):
    model = stc.SVOVectorizer.pretrained(verbs__n_jobs=1)
    with pytest.raises(ValueError, match="rank one"):
        model.set_params(composition="verb_object").fit()
    model = stc.SVOVectorizer(corpus).set_params(verbs__n_jobs=1)
    for composition in ("verb_object", page["formula"]):
        with pytest.warns(UserWarning, match="rank one"):
            model.set_params(composition=composition).fit()
    union = make_union(stc.SVOComposer("roles"), stc.SVOComposer("verb_object"))
    model = stc.SVOVectorizer(corpus, composition=union).fit()
    assert type(model.pipeline_["verbs"]) is stc.TuckerCoreBuilder


class SquaredComposer(stc.SVOComposer):
    def transform(self, X):
        return super().transform(X) ** 2


class SquaredVectorizer(stc.SVOVectorizer):
    def transform(self, X):
        return super().transform(X) ** 2


class Reversed(stc.SVOComposer):
    def compose(self, P):
        return P.vectors("verb") - P.apply_verb("subject")


@pytest.fixture(
    params=["both", "formula", "roles", "relational", "transform", "compose", "whole"]
)
def own(request, page, corpus):
    verbs, composition = {
        "both": (page["DiagonalBuilder"](), page["Expectations"]()),
        "formula": (stc.TuckerCoreBuilder(), page["formula"]),
        "roles": (page["DiagonalBuilder"](), "roles"),
        "relational": (page["DiagonalBuilder"](), "relational"),
        "transform": (None, SquaredComposer("copy_object")),
        "compose": (None, Reversed()),
        "whole": (None, None),
    }[request.param]
    vectorizer = SquaredVectorizer if request.param == "whole" else stc.SVOVectorizer
    return vectorizer(corpus, verbs=verbs, composition=composition).fit()


def test_similarity_and_search_use_the_models_own_features(own):
    features = normalize(own.transform(PHRASES))
    cosines = np.vecdot(features[:4], features[4:])
    for featurizer in (own, FrozenEstimator(own)):
        similarity = stc.PhraseSimilarity(featurizer).fit(PAIRS)
        assert_allclose(similarity.predict(PAIRS), cosines, atol=1e-5)
    parts = stc.explain_similarity(own, PHRASES[0], PHRASES[4])
    assert sum(pair.value for pair in parts) == pytest.approx(cosines[0], abs=1e-5)

    found = stc.most_similar_verbs(own, PHRASES[0], 20, contextualize_landmark=False)
    nearest = dict(found)
    verbs = normalize(own.transform([(stc.ABSENT, v, stc.ABSENT) for v in nearest]))
    assert len(nearest) == 11
    assert_allclose(list(nearest.values()), verbs @ features[0], atol=1e-5)


def test_the_displays(own):
    pairs = inspection.FactorPairsDisplay.from_estimator(own, PHRASES[0], k=3)
    verbs = inspection.SimilarVerbsDisplay.from_estimator(own, PHRASES[:2], k=2)
    points = inspection.SimilarityDisplay.from_estimator(own, PAIRS, [1, 2, 3, 4])
    assert len(pairs.bars_) == 3
    assert verbs.neighbors[1] == stc.most_similar_verbs(own, PHRASES[1], k=2)
    assert len(points.scatter_.get_offsets()) == 4
    plt.close("all")


def test_a_save_that_would_lose_code_is_refused(own, tmp_path):
    with pytest.raises(ValueError, match=r"holds no code.*pickle"):
        stc.save_model(own, tmp_path / "model")
    assert not list(tmp_path.iterdir())


SEARCH = """
from sklearn.model_selection import GridSearchCV

rng = np.random.default_rng(0)
pairs = rng.choice(corpus.triples.drop("count").to_numpy(), (60, 2)).reshape(60, 6)
ratings = stc.PhraseSimilarity(model).fit(pairs).predict(pairs)
grid = {
    "featurizer__verbs": [stc.TuckerCoreBuilder(), DiagonalBuilder()],
    "featurizer__composition": ["add", formula, composition],
}
one, two = (
    GridSearchCV(stc.PhraseSimilarity(model), grid, cv=2, n_jobs=n).fit(pairs, ratings)
    for n in (1, 2)
)
assert np.allclose(*(search.cv_results_["mean_test_score"] for search in (one, two)))
print(one.best_index_, two.best_index_, round(two.best_score_, 3))
"""


@pytest.mark.slow
def test_a_search_with_two_jobs_finds_a_scripts_own_steps(tmp_path):
    assert run_script(tmp_path, SEARCH).split() == ["5", "5", "1.0"]


NAMED = """
class Named(Diagonals):
    kind = "diagonals"

DiagonalBuilder.learn = lambda self, P, y: Named(P.verbs, 4, diagonals=np.eye(12, 4))
model.set_params(composition="relational", corpus=corpus.limit()).fit()
stc.save_model(model, "own.model")
X = corpus.triples
assert (stc.load_model("own.model").transform(X) == model.transform(X)).all()
"""


@pytest.mark.slow
def test_a_named_verb_model_loads_where_it_is_defined_and_says_so_elsewhere(tmp_path):
    run_script(tmp_path, NAMED)
    with pytest.raises(ValueError, match=r"kind 'diagonals'\. Import the module"):
        stc.load_model(tmp_path / "own.model")


class Identities(BaseVerbStep):
    def learn(self, phrases, y=None):
        K = phrases.table.n_columns
        return VerbMatrices(phrases.verbs, [np.eye(K)] * len(phrases.verbs))


def test_a_step_that_returns_matrices_is_saved(corpus, tmp_path):
    model = stc.SVOVectorizer(corpus, verbs=Identities(), composition="verb_object")
    stc.save_model(model.fit(), tmp_path / "model")
    objects = model.pipeline_[:2].transform(PHRASES).vectors("object")
    objects /= np.linalg.norm(objects, axis=1, keepdims=True)
    for copy in (stc.load_model(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert_allclose(copy.transform(PHRASES), objects, atol=1e-6)


def test_phrases_show_their_words_and_vectors():
    table = stc.WordTable(["cat", "owl"], [[1.0, 2], [3, 4]], ["see"], [[5.0, 6]])
    lookup = stc.WordLookup(table, handle_unknown="mean")
    steps = make_pipeline(lookup, stc.TuckerCoreBuilder("count"))
    steps.fit([("cat", "see", "owl")])
    P = steps.transform([("Cats", "saw", "owl"), (stc.ABSENT, "see", "zzz")])
    V = np.outer([1, 2], [3, 4])
    assert P.words("subject").tolist() == ["cat", stc.ABSENT]
    assert P.words("verb").tolist() == ["see", "see"]
    assert_array_equal(P.vectors("subject"), [[1, 2], [1, 1]])
    assert_array_equal(P.vectors("subject", absent=0), [[1, 2], [0, 0]])
    assert_array_equal(P.apply_verb("subject"), P.vectors("subject") @ V)
    assert_array_equal(P.apply_verb("object"), [V @ [3, 4], V @ [2, 3]])
    P.vectors("verb")[:] = 0
    assert_array_equal(P.vectors("verb"), [[5, 6]] * 2)
    with pytest.raises(ValueError, match="slot must be one of 'subject', 'object'"):
        P.apply_verb("verb")
    with pytest.raises(ValueError, match="no verb step"):
        steps[0].transform([("cat", "see", "owl")]).apply_verb("object")


class WrongRows(BaseComposition):
    def compose(self, P):
        return P.vectors("subject")[:1]


class NotAModel(BaseVerbStep):
    def learn(self, phrases, y=None):
        return np.ones((12, 4, 4))


class WrongSize(BaseVerbStep):
    def learn(self, phrases, y=None):
        return VerbMatrices(phrases.verbs, np.ones((12, 3, 3)))


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"composition": WrongRows()}, "Give each phrase a row"),
        ({"composition": BaseComposition()}, "must define compose"),
        ({"composition": WrongRows(block_weights={"topic": 1})}, "blocks wrongrows"),
        (
            {"composition": stc.SVOComposer("roles", block_weights={"topic": -1})},
            "'topic'",
        ),
        ({"verbs": NotAModel()}, "Wrap matrices as VerbMatrices"),
        ({"verbs": WrongSize()}, "K = 4"),
        ({"composition": FunctionTransformer}, "transformer instance"),
    ],
)
def test_mistakes_name_the_way_out(corpus, params, message):
    with pytest.raises((TypeError, ValueError, NotImplementedError), match=message):
        stc.SVOVectorizer(corpus, **params).fit_transform(PHRASES)


class AnyNames(VerbModel):
    def apply(self, verbs, vectors, slot):
        return vectors * self.matrices[verbs] + 0 * self.fillers


class AnyNamesBuilder(BaseVerbStep):
    def learn(self, phrases, y=None):
        return AnyNames(phrases.verbs, 4, matrices=np.ones((12, 4)), fillers=np.ones(4))


def test_a_models_arrays_are_not_taken_for_a_built_in_ones(corpus):
    model = stc.SVOVectorizer(corpus, verbs=AnyNamesBuilder()).fit()
    assert_array_equal(model.pipeline_["verbs"].verb_matrices_, [np.eye(4)] * 12)
    a, b = model.transform(PHRASES[:2])
    parts = stc.explain_similarity(model, *PHRASES[:2])
    assert sum(pair.value for pair in parts) == pytest.approx(a @ b, abs=1e-5)
    with pytest.raises(ValueError, match=r"would hide AnyNames\.matrix\. Give"):
        AnyNames(["see"], 4, matrix=np.ones(4))


def test_a_kind_cannot_be_taken_twice():
    with pytest.raises(ValueError, match="'matrices' is taken"):
        type("Other", (VerbModel,), {"kind": "matrices"})


class FirstColumns(BaseWordStep):
    def __init__(self):
        self.top = None

    def fit_rows(self, X, y=None):
        self.top = X.max()

    def transform_rows(self, X):
        return X[:, :3] / self.top


def test_a_word_step_keeps_what_it_learned_and_names_its_columns(corpus):
    model = stc.SVOVectorizer(corpus, words=FirstColumns(), composition="verb")
    assert model.fit_transform(PHRASES).shape == (8, 3)
    assert FirstColumns().fit([("cat", "chase", "owl", 7)]).top == 7
    frame = FirstColumns().set_output(transform="pandas").fit_transform(np.eye(5))
    assert list(frame.columns) == [f"firstcolumns{i}" for i in range(3)]


@pytest.mark.parametrize("method", ["add", "verb"])
def test_a_formula_in_a_union_gets_its_verbs_and_its_policy(page, corpus, method):
    union = make_union(stc.SVOComposer(method), page["formula"])
    model = stc.SVOVectorizer(corpus, composition=union, handle_unknown="ignore")
    unknown = [("zzz", "verb0", "noun1")]
    with pytest.raises(ValueError, match="rank one"):
        model.fit()
    model.set_params(verbs=stc.TuckerCoreBuilder())
    assert model.fit_transform(unknown).size == len(model.get_feature_names_out()) == 8
    with pytest.warns(UserWarning, match="'zzz'") as caught:
        model.set_params(handle_unknown="warn").fit_transform(unknown)
    assert len(caught) == 1
    with pytest.raises(ValueError, match="'zzz'"):
        model.set_params(handle_unknown="error").fit_transform(unknown)


def test_a_formula_may_give_matrices_and_a_step_may_pass_phrases_on(corpus):
    steps = stc.PMIWeighter(), stc.KLNMF(4, random_state=0), stc.TuckerCoreBuilder()
    outer = FunctionTransformer(
        lambda P: P.vectors("verb")[:, :, None] * P.vectors("verb")[:, None]
    )
    expected, *found = (
        stc.most_similar_verbs(
            make_pipeline(*steps, *last).fit(corpus.triples), "verb0"
        )
        for last in (
            [stc.SVOComposer("kronecker")],
            [FunctionTransformer(), stc.SVOComposer("kronecker")],
            [outer],
        )
    )
    for nearest in found:
        assert_allclose([c for _, c in nearest], [c for _, c in expected], atol=1e-5)


@pytest.mark.parametrize(
    ("step_class", "name"), [(WrongRows, "_blocks"), (NotAModel, "_model")]
)
def test_own_attributes_are_not_taken_for_a_released_pickles(step_class, name):
    step = step_class()
    setattr(step, name, "its own")
    assert vars(pickle.loads(pickle.dumps(step))) == vars(step)
