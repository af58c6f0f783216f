"""What holds for every chain of a verb step and a composition."""

import pickle
from tempfile import TemporaryDirectory

import drawn
import numpy as np
import pytest
from drawn import assert_close
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import sktensorcomp as stc
from sktensorcomp.compose import FORMULAS

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "error::RuntimeWarning")

NON_NEGATIVE = [
    stc.TuckerCoreBuilder(),
    stc.TuckerCoreBuilder("count", latent_verbs=True),
    stc.DistributionalVerbMatrix("count", max_triples=3),
]
SIGNED = [
    stc.TuckerCoreBuilder("uniform", rank=2),
    stc.TuckerCoreBuilder("uniform", rank=(2, 3, 2)),
    stc.LogisticVerbMatrix(random_state=0, n_jobs=1),
    stc.RoleVectorBuilder(n_neighbors=3, random_state=0, n_jobs=1),
]
VERB_STEPS = st.sampled_from(NON_NEGATIVE + SIGNED)
COMPOSERS = st.builds(
    stc.SVOComposer, st.sampled_from(list(FORMULAS)), normalize=st.booleans()
) | st.builds(
    stc.SVOComposer,
    st.just("roles"),
    block_weights=st.dictionaries(
        st.sampled_from(["topic", "object_fit"]), st.floats(0, 2, width=16)
    ),
)
WORD_STEPS = [stc.PMIWeighter(), stc.KLNMF(3, max_iter=5, tol=0, random_state=0)]


def chain(problem, *steps):
    return make_pipeline(
        stc.WordLookup(problem.table, language=None), *map(clone, steps)
    )


@settings(max_examples=120)
@given(drawn.problems(), st.sampled_from(NON_NEGATIVE), COMPOSERS)
def test_shapes_and_non_negativity_through_every_step(problem, verbs, composer):
    X, n = problem.rows, len(problem.rows)
    *steps, composer = chain(problem, *WORD_STEPS, verbs, composer)
    for step in steps:
        X = step.fit_transform(X)
        for vectors in map(X.vectors, ("subject", "verb", "object")):
            assert vectors.shape == (n, X.table.n_columns)
            assert vectors.min() >= 0
    for vectors in map(X.apply_verb, ("subject", "object")):
        assert vectors.shape == (n, 3)
        assert vectors.min() >= 0
    features = composer.fit_transform(X)
    assert features.shape == (n, len(set(composer.get_feature_names_out())))
    assert features.dtype == problem.table.noun_rows.dtype
    centres_its_verbs = composer.method in ("facts", "roles", "contextual")
    assert centres_its_verbs or features.min() >= 0
    if composer.normalize:
        assert_close(
            np.vecdot(features, features), features.any(axis=1) * 1, np.float32
        )


@settings(max_examples=150)
@given(drawn.problems(), VERB_STEPS)
def test_a_verb_acts_as_its_matrix(problem, verbs):
    model = chain(problem, verbs).set_params(wordlookup__handle_unknown="mean")
    model.fit(problem.rows)
    P, matrices = model.transform(problem.probes), model[-1].verb_matrices_
    matrix_of = dict(zip(model[-1].verbs_, matrices, strict=True))
    V = np.array(
        [matrix_of.get(v, matrices.mean(axis=0)) for _, v, _ in problem.probes]
    )
    rows = drawn.dense(problem.table.noun_rows)
    row_of = dict(zip(problem.table.nouns, rows, strict=True))
    row_of |= {stc.ABSENT: np.ones_like(rows[0]), "unknown": rows.mean(axis=0)}
    S, O = (np.array([row_of[phrase[i]] for phrase in problem.probes]) for i in (0, 2))
    for method, expected in {
        "copy_object": np.einsum("ni,nij,nj->nj", S, V, O),
        "copy_subject": np.einsum("ni,nij,nj->ni", S, V, O),
        "relational": np.einsum("ni,nij,nj->nij", S, V, O).reshape(len(S), -1),
    }.items():
        features = stc.SVOComposer(method, normalize=False).fit_transform(P)
        assert_close(features, expected, rows.dtype, np.abs(matrices).max())


@pytest.mark.slow
@settings(max_examples=150)
@given(drawn.problems(), VERB_STEPS, COMPOSERS, drawn.RNGS, st.booleans())
def test_row_order_and_split_counts_change_nothing(
    problem, verbs, composer, rng, alone
):
    # Quarters of these counts add up exactly, in any order.
    parts = [(*row[:3], row[3] * part) for row in problem.rows for part in (0.25, 0.75)]
    parts = [parts[i] for i in rng.permutation(len(parts))]
    model = chain(problem, verbs, composer)
    if alone:  # the words are then described by the triples too
        model = make_pipeline(clone(WORD_STEPS[0]), *model[1:])
    assert_array_equal(
        clone(model).fit(parts).transform(problem.probes),
        model.fit(problem.rows).transform(problem.probes),
    )


@pytest.mark.slow
@settings(max_examples=150)
@given(drawn.problems(), VERB_STEPS, COMPOSERS, drawn.BATCH_SIZES)
def test_a_row_alone_is_as_in_its_batch(problem, verbs, composer, batch_size):
    model = chain(problem, verbs, composer).fit(problem.rows)
    with drawn.small_batches(batch_size):
        features = model.transform([(*p, n) for n, p in enumerate(problem.probes)])
    alone = np.vstack([model.transform([phrase]) for phrase in problem.probes])
    assert_close(features, alone, np.float32)


@pytest.mark.slow
@settings(max_examples=120)
@given(drawn.problems(), VERB_STEPS, COMPOSERS)
def test_a_model_and_its_corpus_come_back_whole(problem, verbs, composer):
    corpus = stc.Corpus.from_tables(problem.table, problem.rows)
    model = stc.SVOVectorizer(corpus, verbs=verbs, composition=composer, language=None)
    expected = model.fit_transform(problem.probes)
    with TemporaryDirectory() as folder:
        stc.save_model(model, f"{folder}/model")
        corpus.save(f"{folder}/corpus")
        loaded = stc.load_model(f"{folder}/model")
        refitted = clone(model).set_params(corpus=stc.Corpus.load(f"{folder}/corpus"))
    for copy in (loaded, refitted.fit(), pickle.loads(pickle.dumps(model))):
        assert_array_equal(copy.transform(problem.probes), expected, strict=True)
        assert_array_equal(copy.get_feature_names_out(), model.get_feature_names_out())
