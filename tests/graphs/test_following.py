"""What follows from an adapted graph: features, answers, pairs, files and commands."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import roc_auc_score

import sktensorcomp as stc
from sktensorcomp import PhraseDeduplicator, PhrasePairClassifier, SVOVectorizer
from sktensorcomp.cli import main
from sktensorcomp.inspection import LossCurveDisplay

FACT, ALIAS, CONVERSE = ("Q0", "P1", "Q1"), ("Q0", "P2", "Q1"), ("Q1", "P3", "Q0")
OTHER_VERB, SIBLING, STRANGER = (
    ("Q0", "P4", "Q1"),
    ("Q6", "P1", "Q1"),
    ("Q3", "P1", "Q1"),
)


def group(i):
    return {f"Q{n}" for n in range(i, 60, 6)}


@pytest.mark.parametrize("composition", ["facts", "add"])
def test_features_are_near_for_ids_that_are_used_alike(planted, composition):
    model = SVOVectorizer(adapt=stc.GraphAdapter(max_iter=15), composition=composition)
    features = model.fit(planted[0]).transform(
        [(f"Q{i}", "P1", "Q1") for i in range(60)]
    )
    a, b = np.triu_indices(60, 1)
    assert roc_auc_score((a - b) % 6 == 0, np.vecdot(features[a], features[b])) > 0.9


def test_features_know_aliases_and_converses_and_keep_facts_apart(adapted):
    fact, *others = adapted.transform([FACT, ALIAS, CONVERSE, OTHER_VERB, SIBLING])
    alias, converse, other, sibling = np.array(others) @ fact
    assert min(alias, converse) > other + 0.2
    assert sibling < 0.8


def test_completion_offers_the_graphs_own_strings(adapted, planted):
    found = dict(stc.complete_phrase(adapted, "Q0 P1 ?", k=100))
    assert len(found) == 60
    assert set(list(found)[:10]) == group(1)
    scores = adapted.score_samples([("Q0", "P1", o) for o in found])
    assert_allclose(scores, list(found.values()), atol=1e-4)
    assert set(dict(stc.complete_phrase(adapted, "Q0 ? Q1", k=2))) == {"P1", "P2"}


@pytest.mark.parametrize("slot", range(3))
def test_completion_can_leave_out_known_facts(adapted, planted, slot):
    fact = planted[0][0]
    query = (*fact[:slot], "?", *fact[slot + 1 :])
    every = dict(stc.complete_phrase(adapted, query, k=100))
    new = [w for w in every if (*fact[:slot], w, *fact[slot + 1 :]) not in planted[0]]
    assert len(new) < len(every)
    for candidates in (None, every):
        options = {"candidates": candidates, "exclude_known": True}
        assert list(dict(stc.complete_phrase(adapted, query, 100, **options))) == new
    with pytest.raises(ValueError, match="no facts to exclude"):
        stc.complete_phrase(SVOVectorizer().fit(), query, exclude_known=True)


def test_a_large_graph_is_completed_from_a_shortlist(adapted, monkeypatch):
    expected = stc.complete_phrase(adapted, "? P4 Q2", k=3, exclude_known=True)
    monkeypatch.setattr("sktensorcomp.inspection._completion._SHORTLIST", 6)
    found = stc.complete_phrase(adapted, "? P4 Q2", k=3, exclude_known=True)
    assert dict(found) == pytest.approx(dict(expected), abs=1e-4)


def test_neighbours_are_the_graphs_own(adapted):
    assert set(dict(stc.most_similar_words(adapted, "Q0", k=9))) == group(0) - {"Q0"}
    assert stc.most_similar_words(adapted, "P1", k=1, part="verb")[0][0] == "P2"
    assert stc.most_similar_verbs(adapted, FACT, k=1)[0][0] == "P2"
    assert stc.most_similar_phrases(adapted, FACT, [STRANGER, SIBLING])[0][0] == SIBLING
    assert stc.most_similar_words(adapted, "violins", k=1)[0][0] == "violinist"


def test_fitted_strings_are_no_unknown_words(planted):
    model = SVOVectorizer(adapt=stc.GraphAdapter(8, max_iter=1), handle_unknown="error")
    assert model.fit_transform(planted[0]).any()
    assert stc.describe_phrases(model, [FACT])["known_share"][0] == 1
    with pytest.raises(ValueError, match="q99"):
        model.score_samples([("Q99", "P1", "Q1")])


def test_the_classifier_follows(adapted):
    pairs = [FACT + other for other in (ALIAS, CONVERSE, OTHER_VERB, SIBLING, STRANGER)]
    model = PhrasePairClassifier(adapted).fit()
    assert model.predict(pairs).tolist() == ["same"] * 2 + ["unrelated"] * 3
    *_, sibling, stranger = model.predict_proba(pairs)[:, 3]
    assert sibling > stranger + 0.2
    assert "same" not in PhrasePairClassifier().fit().predict(pairs)
    frozen = PhrasePairClassifier(FrozenEstimator(adapted)).fit(pairs)
    assert_array_equal(frozen.transform(pairs), model.transform(pairs))
    with pytest.raises(NotFittedError, match="Fit it on them first"):
        PhrasePairClassifier(clone(adapted)).fit()


@pytest.mark.slow
def test_the_deduplicator_merges_aliases_of_predicates_and_no_siblings(
    adapted, planted
):
    rows = [*planted[0], FACT, ALIAS, CONVERSE]
    labels = PhraseDeduplicator(featurizer=adapted).fit_predict(rows)
    assert len(set(labels[-3:])) == 1
    for label in set(labels):
        assert (
            len({frozenset(rows[i][::2]) for i in np.flatnonzero(labels == label)}) == 1
        )


def test_saving_and_pickling_keep_everything(adapted, planted, tmp_path):
    X = [*planted[1][:20], ("chef", "cut", "onion"), ("Q77", "P1", "q1")]
    stc.save_model(adapted, tmp_path / "graph.model")
    loaded, pickled = stc.load_model(tmp_path / "graph.model"), pickle.dumps(adapted)
    assert b"sktensorcomp.graphs._" not in pickled
    for model in (loaded, clone(loaded).fit(X), pickle.loads(pickled)):
        assert_array_equal(model.transform(X), adapted.transform(X))
        assert_array_equal(model.score_samples(X), adapted.score_samples(X))
        assert model.score(X) == adapted.score(X)
        assert stc.complete_phrase(
            model, "Q0 P1 ?", exclude_known=True
        ) == stc.complete_phrase(adapted, "Q0 P1 ?", exclude_known=True)
    classifier = PhrasePairClassifier(loaded).fit()
    stc.save_model(classifier, tmp_path / "pairs.model")
    assert stc.load_model(tmp_path / "pairs.model").predict([FACT + ALIAS]) == ["same"]


def test_a_stored_graph_gives_what_it_gave():
    stored = Path(__file__).parents[1] / "stored"
    expected = json.loads((stored / "v5-graph.json").read_text())
    model, X = stc.load_model(stored / "v5-graph.model"), expected["phrases"]
    assert_allclose(model.transform(X), expected["features"], atol=1e-4)
    assert_allclose(model.score_samples(X), expected["scores"], atol=1e-4)


def test_the_loss_curve_is_drawn(adapted):
    pytest.importorskip("matplotlib").use("agg")
    line = LossCurveDisplay.from_estimator(adapted).line_
    assert line.get_ydata().tolist() == adapted.pipeline_["adapt"].loss_curve_


@pytest.mark.slow
def test_the_command_adapts_and_adds(capsys, tmp_path, monkeypatch):
    def run(command, status=0):
        with pytest.raises(SystemExit) as ended:
            main(command.split())
        assert ended.value.code == status
        found = capsys.readouterr()
        return found.err if status else json.loads(found.out)

    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_text(
        "head;relation;tail;n\nA1;R1;B1;2\nA1;R1;B2;1\nA2;R1;B3;1\nA2;lacks;no B4;1\n"
    )
    Path("b.tsv").write_text("A3\tR2\tB1\n")
    first = run("adapt pretrained a.csv -o a.model --n-components 32 --json")
    assert first == {
        "output": "a.model",
        "entities": 5,
        "predicates": 1,
        "facts": 3,
        "epochs": 160,
        "skipped": 1,
    }
    assert run("adapt a.model b.tsv -o b.model --json")["facts"] == 4
    found = run("complete b.model A1 R1 ? -k 2 --json")
    assert [each["word"] for each in found] == ["B1", "B2"]
    found = run("complete b.model A1 R1 ? --exclude-known --json")
    assert {each["word"] for each in found} == {"A1", "A2", "A3", "B3"}
    assert "also an input" in run("adapt a.model b.tsv -o a.model", 1)
    assert "the command adapt" in run("complete pretrained a b ? --exclude-known", 1)
    stc.save_model(PhrasePairClassifier().fit(), "pairs.model")
    assert "would lose" in run("adapt pairs.model b.tsv -o c.model", 1)
