"""Learning from the user's own triples, as an estimator."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import sktensorcomp as stc
from sktensorcomp import ABSENT, GraphAdapter, SVOVectorizer, complete_phrase
from sktensorcomp.evaluation import evaluate_completion, filtered_rank_scorer

DRUGS = [
    ("chloroquine", "treats", "malaria"),
    ("quinine", "treats", "malaria"),
    ("insulin", "treats", "diabetes"),
    ("metformin", "treats", "diabetes"),
    ("a mosquito", "causes", "malaria"),
]
COLUMNS = ["subject", "verb", "object"]


def quick(**params):
    return SVOVectorizer(adapt=GraphAdapter(16, max_iter=6), **params)


def corrupted(facts):
    return [
        (s, v, f"Q{(int(o[1:]) + 1 + i % 5) % 60}") for i, (s, v, o) in enumerate(facts)
    ]


def test_it_learns_ids_and_stops_by_itself(planted):
    train, test = planted
    model = (
        SVOVectorizer(adapt=True).set_params(adapt__max_no_improvement=40).fit(train)
    )
    step = model.pipeline_["adapt"]
    assert model.score(test) > 0.95
    assert (
        0 < len(step.validation_scores_) < len(step.loss_curve_) == step.n_iter_ < 100
    )
    assert step.loss_curve_[-1] < step.loss_curve_[0]
    assert sorted(step.predicates_) == ["P1", "P2", "P3", "P4", "P5"]
    assert set(step.entities_) == {f"Q{i}" for i in range(60)}
    assert len(step.graph_.facts) == len(train)


def test_zero_divides_facts_from_corruptions_in_every_relation(adapted, planted):
    for verb in ("P1", "P3", "P5"):
        facts = [fact for fact in planted[1] if fact[1] == verb]
        assert np.mean(adapted.score_samples(facts) > 0) > 0.9
        assert np.mean(adapted.score_samples(corrupted(facts)) < 0) > 0.9


def test_only_the_seed_and_the_distinct_facts_matter(planted):
    train, test = planted[0][:400], planted[1][:50]
    expected = quick(n_jobs=1).fit(train).score_samples(test)
    assert_array_equal(quick(n_jobs=3).fit(train[::-1]).score_samples(test), expected)
    assert_array_equal(quick().fit(train * 2).score_samples(test), expected)
    other = quick(random_state=1).fit(train).score_samples(test)
    assert abs(other - expected).max() > 0.01


def test_counts_weights_and_repeats_are_one_thing():
    counts = [1, 30, 1, 0, 2]
    repeated = [row for row, n in zip(DRUGS, counts, strict=True) for _ in range(n)]
    frame = pl.DataFrame(DRUGS, COLUMNS, orient="row").with_columns(n=np.array(counts))
    model = SVOVectorizer(adapt=True)
    expected = model.fit(repeated).score_samples(DRUGS)
    assert_array_equal(model.fit(frame).score_samples(DRUGS), expected)
    assert_array_equal(model.fit(DRUGS, None, counts).score_samples(DRUGS), expected)
    assert "metformin" not in model.pipeline_["adapt"].entities_
    other = model.fit(DRUGS, sample_weight=[30, 1, 1, 0, 2]).score_samples(DRUGS)
    assert expected[1] > expected[0]
    assert other[0] > other[1]


def test_denials_and_partial_rows_teach_nothing():
    others = [
        ("aspirin", "does not treat", "malaria"),
        ("no vitamin", "treats", "malaria"),
        ("sugar", "NEG_TREATS", "diabetes"),
        (ABSENT, "treats", "gout"),
    ]
    expected = quick().fit(DRUGS).score_samples(DRUGS + others)
    assert_array_equal(
        quick().fit(others + DRUGS).score_samples(DRUGS + others), expected
    )
    with pytest.raises(ValueError, match="no triple to learn from"):
        quick().fit(others)


def test_other_spellings_of_a_fact_score_as_it_does():
    model = SVOVectorizer(adapt=True).fit(DRUGS)
    fact, *others, denial = model.score_samples(
        [
            ("a mosquito", "causes", "malaria"),
            ("mosquitoes", "caused", "malaria"),
            ("malaria", "is caused by", "the mosquito"),
            ("A MOSQUITO", "CAUSES", "MALARIA"),
            ("a mosquito", "does not cause", "malaria"),
        ]
    )
    assert_allclose([*others, -denial], fact, atol=1e-4)


def test_ids_that_are_read_alike_stay_apart_and_keep_their_spelling():
    ids = "aB3", "Ab3", "007", "7", "<http://a.org/x>", "e_1", "e-1", "CAT"
    facts = [(each, "REL_1", f"T{i}") for i, each in enumerate(ids)]
    model = SVOVectorizer(adapt=True).fit(facts)
    for s, v, o in facts:
        assert complete_phrase(model, ("?", v, o), k=1)[0][0] == s
        assert complete_phrase(model, (s, "?", o), k=1)[0][0] == v


def test_plain_words_that_are_read_alike_are_one_string():
    facts = [
        *[("aspirin", "treats", "headaches"), ("aspirin", "treats", "fever")],
        ("a headache", "is treated by", "ASPIRIN"),
        *[("Anna", "lives", "in Paris"), ("Bob", "lives in", "Paris")],
        *[("Apple", "sold_at", "before lunch"), ("apple", "sold_at", "after lunch")],
        ("aspirin", "may treat", "fever"),
        *[("Ada", "place of birth", "1815"), ("Ada", "birth year", "1815")],
    ]
    model = quick().fit(facts).partial_fit([("Fevers", "were treated by", "aspirin")])
    step = model.pipeline_["adapt"]
    assert set(step.entities_) == {
        *("aspirin", "a headache", "fever", "Anna", "Bob", "Paris", "Apple", "apple"),
        *("before lunch", "after lunch", "Ada", "1815"),
    }
    assert len(step.predicates_) == 6
    assert len(step.graph_.facts) == len(facts) - 1
    with pytest.raises(ValueError, match="seen in fit"):
        evaluate_completion(model, [*facts, ("Bob", "does not treat", "fever")])


def test_one_huge_count_does_not_drown_the_others(planted):
    weights = [1e9] + [1] * (len(planted[0]) - 1)
    model = SVOVectorizer(adapt=GraphAdapter(max_iter=15))
    assert model.fit(planted[0], sample_weight=weights).score(planted[1]) > 0.9


def test_partial_fit_follows_the_parameters_and_passes_over_denials():
    model = quick().fit(DRUGS).set_params(adapt__max_iter=1).partial_fit(DRUGS[:1])
    model.partial_fit([("sugar", "does not treat", "gout")])
    assert model.pipeline_["adapt"].n_iter_ == 7
    with pytest.raises(NotFittedError, match="without adapt"):
        SVOVectorizer().fit().set_params(adapt=True).score(DRUGS)


def test_a_new_entity_is_judged_by_its_words():
    model = SVOVectorizer(adapt=True).fit(DRUGS)
    for drug, right, wrong in [
        ("quinine sulfate", "cerebral malaria", "juvenile diabetes"),
        ("bovine insulin", "juvenile diabetes", "cerebral malaria"),
    ]:
        scores = model.score_samples([(drug, "treats", right), (drug, "treats", wrong)])
        assert scores[0] > scores[1] + 1


def test_a_few_facts_do_not_overrule_english():
    model = SVOVectorizer(adapt=True).fit([("cat", "eat", "fish"), *DRUGS])
    right, wrong = model.score_samples([("cow", "eat", "grass"), ("law", "eat", "cow")])
    assert right > 0 > wrong


def test_other_phrases_keep_their_features_and_their_order():
    phrases = [
        ("chef", "cut", "onion"),
        ("tax", "was cut by", "Ada"),
        (ABSENT, "eat", "law"),
    ]
    before, after = SVOVectorizer().fit(), quick().fit(DRUGS)
    assert_allclose(after.transform(phrases), before.transform(phrases), atol=1e-6)
    scores = (model.score_samples(phrases) for model in (before, after))
    assert np.corrcoef(*scores)[0, 1] == pytest.approx(1)
    words, scores = zip(*complete_phrase(after, "chef cut ?"), strict=True)
    assert words == tuple(dict(complete_phrase(before, "chef cut ?")))
    assert_allclose(
        after.score_samples([("chef", "cut", w) for w in words]), scores, 1e-4
    )


def test_partial_fit_adds_strings_and_keeps_the_earlier_facts(planted):
    train, test = planted
    first = [fact for fact in train if fact[1] != "P5" and "Q0" not in fact]
    model = SVOVectorizer(adapt=GraphAdapter(max_iter=20)).partial_fit(first)
    graph, old = model.pipeline_["adapt"].graph_, model.score_samples(first)
    rows = graph.entities.rows.copy()
    model.partial_fit([fact for fact in train if fact not in first])
    model.partial_fit([("Z9", "P7", "Q1")])
    assert model.score([fact for fact in test if fact[1] == "P5" or "Q0" in fact]) > 0.9
    assert model.score([fact for fact in test if fact[1] == "P1"]) > 0.9
    assert complete_phrase(model, "Z9 P7 ?", k=1)[0][0] == "Q1"
    assert np.mean(model.score_samples(first) > 0) >= np.mean(old > 0) - 0.02
    assert_array_equal(
        graph.entities.rows, rows
    )  # which earlier phrases may still hold
    assert len(model.fit(DRUGS).pipeline_["adapt"].predicates_) == 2
    model.set_params(adapt__n_components=8)
    with pytest.raises(ValueError, match="n_components=128"):
        model.partial_fit(DRUGS)


def test_the_score_leaves_out_what_fit_saw(adapted, planted):
    train, test = planted[0], corrupted(planted[1][:30])
    assert adapted.score(test + train) == adapted.score(test) < 0.2
    with pytest.warns(UserWarning, match="training score"):
        assert adapted.score(train) > 0.1
    assert adapted.score([("Q900", "P1", "Q1"), ("Q1", "P900", "Q2")]) < 0.6


def test_a_search_needs_no_labels(planted):
    model = SVOVectorizer(adapt=True).set_params(adapt__max_iter=8)
    grid = {"adapt__learning_rate": [1e-6, 0.1]}
    search = GridSearchCV(model, grid, cv=2).fit(
        pd.DataFrame(planted[0], columns=COLUMNS)
    )
    assert search.best_params_ == {"adapt__learning_rate": 0.1}
    assert complete_phrase(search, "Q0 P4 ?", k=1)[0][0] in {
        f"Q{i}" for i in range(2, 60, 6)
    }


def test_it_needs_adapt_and_triples():
    assert not hasattr(SVOVectorizer(), "score")
    assert not hasattr(SVOVectorizer(), "partial_fit")
    assert SVOVectorizer(adapt=True).get_params()["adapt__dropout"] == 0.25
    with pytest.raises(ValueError, match="Give it your triples"):
        SVOVectorizer(adapt=True).fit()
    with pytest.raises(TypeError, match="True, False or a GraphAdapter"):
        SVOVectorizer(adapt="yes").fit(DRUGS)
    assert quick().fit_transform(iter(DRUGS)).shape == (5, 1423)


@pytest.mark.parametrize(
    "params",
    [{"n_components": 0}, {"dropout": 1}, {"alpha": -1}, {"learning_rate": np.nan}],
    ids=str,
)
def test_bad_parameters_are_named(params):
    with pytest.raises(ValueError, match=next(iter(params))):
        SVOVectorizer(adapt=GraphAdapter(**params)).fit(DRUGS)


def test_a_classifiers_routed_weights_leave_the_graph_alone():
    with config_context(enable_metadata_routing=True):
        last = LogisticRegression().set_fit_request(sample_weight=True)
        model = make_pipeline(quick(), last)
        model.fit(DRUGS, [0, 0, 1, 1, 0], sample_weight=[0, 1, 1, 1, 1])
    assert "chloroquine" in model[0].pipeline_["adapt"].entities_


def test_the_bar_goes_to_standard_error(capsys):
    quick(verbose=True).fit(DRUGS)
    found = capsys.readouterr()
    assert "Adapting" in found.err
    assert not found.out


@pytest.mark.parametrize("has_verbs", [True, False])
def test_it_chains_with_the_papers_steps(planted, has_verbs):
    train, test = planted
    steps = [stc.PMIWeighter(), stc.KLNMF(4, random_state=0)]
    steps += [stc.TuckerCoreBuilder()] * has_verbs
    last = stc.SVOComposer("relational" if has_verbs else "add")
    adapter = GraphAdapter(32, max_iter=20, random_state=0)
    model = make_pipeline(*steps, adapter, last).fit(train)
    assert model.score(test) > 0.9
    scores = model.score_samples(test + corrupted(test))
    assert roc_auc_score(np.repeat([1, 0], len(test)), scores) > 0.97
    plain = clone(make_pipeline(*steps, last)).fit(train)
    assert abs(model.transform(test[:5]) - plain.transform(test[:5])).max() > 0.01
    for later in (stc.KLNMF(2), stc.TuckerCoreBuilder(), GraphAdapter()):
        with pytest.raises(ValueError, match="GraphAdapter"):
            later.fit(model[:-1].transform(train))


def test_filtered_ranks_by_hand():
    def model(rows):
        return [{"a": 3, "b": 2, "c": 2, "d": 1}[o] for _, _, o in rows]

    X, known = [("a", "r", "c"), ("a", "r", "a")], [("a", "r", "a"), ("b", "r", "d")]
    # The object ties with b, and the subject with all three others.
    result = evaluate_completion(model, X, known)
    assert (result.metric, result.n_rows) == ("MRR", 1)
    assert result.score == pytest.approx((1 / 1.5 + 1 / 2.5) / 2)
    result = evaluate_completion(model, X, known, candidates=["d"])
    assert result.score == pytest.approx((1 + 1 / 2) / 2)
    with pytest.raises(ValueError, match="Hold some assertions out"):
        evaluate_completion(model, known, known)
    with pytest.raises(ValueError, match="Row 0 lacks an argument"):
        evaluate_completion(model, [(ABSENT, "r", "a")])


def test_the_scorer_knows_the_fitted_facts(adapted, planted):
    train, test = planted[0], planted[1][:200]
    expected = evaluate_completion(adapted.score_samples, test, train).score
    assert filtered_rank_scorer(adapted, test + train[:50]) == expected
    assert adapted.score(test) == pytest.approx(expected, abs=0.03)
    model, new = quick().fit(DRUGS), [("quinine", "treats", "diabetes")]
    names = ["insulin", "quinine", "malaria"]
    lower, upper = (
        evaluate_completion(model, new, candidates=map(case, names)).score
        for case in (str.lower, str.upper)
    )
    assert lower == upper
    passives = [(o, "is treated by", s) for s, _, o in DRUGS]
    with pytest.raises(ValueError, match="seen in fit"):
        filtered_rank_scorer(quick().fit(passives), passives)


@pytest.mark.slow
def test_real_graphs(shared_data):
    def read(name):
        path = shared_data / f"graphs/{name}.tsv"
        return pl.read_csv(path, separator="\t", quote_char=None).to_numpy()

    # The test part is not there to filter, so about .72 is the most.
    model = SVOVectorizer(adapt=True).fit(read("umls/train"))
    assert filtered_rank_scorer(model, read("umls/valid")) > 0.67
    facts = read("medical/valid")
    copies = facts.repeat(19, axis=0)
    copies[:, 2] = np.random.default_rng(0).choice(facts[:, 2], len(copies))
    scores = model.fit(read("medical/train")).score_samples(np.vstack([facts, copies]))
    assert roc_auc_score(np.arange(len(scores)) < len(facts), scores) > 0.72
