"""Counting, training, searches and featurizing on a real Dask cluster."""

import os
from contextlib import suppress

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from sktensorcomp import (
    KLNMF,
    GraphAdapter,
    LogisticVerbMatrix,
    PMIWeighter,
    SVOComposer,
    SVOVectorizer,
    TuckerCoreBuilder,
    WordLookup,
    count_corpus,
    extract_triples,
    save_model,
)
from sktensorcomp.base import _verb_model
from sktensorcomp.cli import _streaming, main
from sktensorcomp.text import _sources

pytestmark = pytest.mark.slow
distributed = pytest.importorskip("distributed")
dd = pytest.importorskip("dask.dataframe")


@pytest.fixture(scope="module")
def connected():
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture
def client(connected):
    connected.wait_for_workers(2)  # an earlier test may have killed one
    return connected


@pytest.fixture
def on_dask(client):
    """Call a function under the Dask backend, and check that workers took part."""

    def count_tasks():
        return sum(
            client.run(lambda dask_worker: dask_worker.state.executed_count).values()
        )

    def call(function, min_tasks):
        before = count_tasks()
        with joblib.parallel_config(backend="dask"):
            result = function()
        assert count_tasks() - before >= min_tasks
        return result

    return call


@pytest.fixture
def path(tmp_path, corpus, monkeypatch):
    """One file that is read in more than 20 blocks."""
    monkeypatch.setattr(_sources, "CONLLU_BATCH", 10_000)
    sentences = [
        f"1\t_\t{subject}\tNOUN\t_\t_\t2\tnsubj\t_\t_\n"
        f"2\t_\t{verb}\tVERB\t_\t_\t0\troot\t_\t_\n"
        f"3\t_\t{object_}\tNOUN\t_\t_\t2\tobj\t_\t_\n\n"
        for subject, verb, object_, count in corpus.triples.rows()
        for _ in range(count)
    ]
    np.random.default_rng(0).shuffle(sentences)
    path = tmp_path / "corpus.conllu"
    path.write_text("".join(sentences))
    return path


def contents(corpus):
    table = corpus.contexts
    rows = [part.toarray().tolist() for part in (table.noun_rows, table.verb_rows)]
    words = table.nouns, table.verbs, table.columns
    return words, rows, corpus.triples.rows(), corpus.pairs.rows()


def word_steps(corpus):
    return WordLookup(corpus.contexts), PMIWeighter(), KLNMF(4, random_state=0)


def test_counts_are_the_same_everywhere(path, corpus, on_dask):
    assert sorted(count_corpus(path).triples.rows()) == sorted(corpus.triples.rows())
    serial = contents(count_corpus(path, nouns=40))
    assert contents(count_corpus(path, nouns=40, n_jobs=2)) == serial
    assert contents(on_dask(lambda: count_corpus(path, nouns=40), 20)) == serial
    assert on_dask(lambda: extract_triples(path), 20).equals(extract_triples(path))


def test_errors_name_the_first_bad_line(path, client):
    text = path.read_text()
    path.write_text(f"{text}oops\n\n{text}oops\n")
    message = f"line {len(text.splitlines()) + 1}: not the 10"
    with (
        joblib.parallel_config(backend="dask"),
        pytest.raises(ValueError, match=message),
    ):
        count_corpus(path)


def test_verbs_train_on_the_workers(corpus, on_dask):
    phrases = make_pipeline(*word_steps(corpus)).fit_transform(corpus.triples)

    def train():
        return LogisticVerbMatrix(random_state=0).fit(phrases).verb_matrices_

    assert_allclose(on_dask(train, 2), train(), rtol=1e-5, atol=1e-7)


def test_grid_search_runs_on_the_workers(corpus, on_dask):
    def search():
        model = make_pipeline(*word_steps(corpus), TuckerCoreBuilder(), SVOComposer())
        grid = {"klnmf__n_components": [2, 4]}
        return GridSearchCV(model, grid, cv=2, n_jobs=-1, error_score="raise")

    remote = on_dask(lambda: search().fit(corpus.triples), 4)
    local = search().set_params(n_jobs=None).fit(corpus.triples)
    scores = [each.cv_results_["mean_test_score"] for each in (remote, local)]
    assert_allclose(*scores, atol=1e-3)


def test_counts_survive_the_death_of_a_worker(path, client, tmp_path, monkeypatch):
    serial = contents(count_corpus(path))
    parse = _sources.parse_conllu_plus
    death, own_pid = tmp_path / "death", os.getpid()

    def parse_or_die(block, first_line, headers):
        if first_line > 6000 and os.getpid() != own_pid:
            with suppress(FileExistsError):
                death.touch(exist_ok=False)
                os._exit(1)
        return parse(block, first_line, headers)

    monkeypatch.setattr(_sources, "parse_conllu_plus", parse_or_die)
    with joblib.parallel_config(backend="dask"):
        assert contents(count_corpus(path)) == serial
    assert death.exists()


@pytest.fixture
def model(corpus):
    return SVOVectorizer(corpus).fit()


@pytest.fixture
def frame(corpus):
    rows = corpus.triples.sample(3000, with_replacement=True, seed=0).drop("count")
    return rows.to_pandas().set_axis(range(7000, 10_000))


def n_copies_made(client, call):
    """Count how often each worker unpickles a verb model during a call."""

    def count(dask_worker):
        original, dask_worker.copies = _verb_model.unpacked, []
        _verb_model.unpacked = lambda x: dask_worker.copies.append(1) or original(x)

    client.run(count)
    call()
    return client.run(lambda dask_worker: len(dask_worker.copies)).values()


@pytest.mark.parametrize("method", ["transform", "score_samples"])
def test_joblibs_backend_shares_the_rows(model, frame, on_dask, method):
    call = getattr(model, method)
    assert_allclose(on_dask(lambda: call(frame), 6), call(frame), atol=1e-5)


def test_the_workers_give_one_warning(corpus, frame, on_dask):
    model = SVOVectorizer(corpus, handle_unknown="warn").fit()
    with pytest.warns(UserWarning, match="'zorn'.* 3,000 of 3,000 rows") as caught:
        on_dask(lambda: model.transform(frame.assign(subject="zorn")), 6)
    assert len(caught) == 1


def test_a_dask_frame_gives_lazy_results_with_its_index(model, frame, client):
    lazy = dd.from_pandas(frame[["object", "verb", "subject"]], npartitions=12)
    features = model.transform(lazy.map_partitions(lambda part: part.loc[7500:]))
    assert features.npartitions == 12  # of which two are empty
    names, rows = model.get_feature_names_out(), frame[500:]
    expected = pd.DataFrame(model.transform(rows), rows.index, names)
    pd.testing.assert_frame_equal(features.compute(), expected, atol=1e-5)
    scores = lazy.assign(score=model.score_samples(lazy)).compute()["score"]
    assert_allclose(scores, model.score_samples(frame), atol=1e-5)


def test_only_the_users_words_must_be_known(corpus, frame):
    model = SVOVectorizer(corpus, handle_unknown="error").fit()
    scores = model.score_samples(dd.from_pandas(frame, npartitions=2))
    assert_allclose(scores.compute(), model.score_samples(frame), atol=1e-5)


def test_the_model_travels_once_to_each_worker(model, frame, client):
    lazy = dd.from_pandas(frame, npartitions=30)
    assert max(n_copies_made(client, lambda: model.transform(lazy).compute())) == 1


@pytest.mark.parametrize("adapt", [False, True])
def test_fit_takes_a_dask_frame(corpus, frame, client, adapt):
    def make():
        return SVOVectorizer(corpus, adapt=adapt and GraphAdapter(4, max_iter=1))

    found = make().fit_transform(dd.from_pandas(frame, npartitions=3)).compute()
    assert_allclose(found, make().fit_transform(frame), atol=1e-5)


def test_other_estimators_refuse_a_dask_frame(corpus, frame):
    with pytest.raises(TypeError, match=r"compute\(\) first"):
        WordLookup(corpus.contexts).fit(dd.from_pandas(frame, npartitions=3))


@pytest.mark.parametrize("command", ["score", "embed"])
def test_commands_survive_the_death_of_a_worker(
    model, frame, client, tmp_path, monkeypatch, command
):
    monkeypatch.chdir(tmp_path)
    save_model(model, "model")
    dd.from_pandas(frame.rename_axis("key"), npartitions=12).to_parquet("in")
    run, death, own_pid = _streaming._run, tmp_path / "death", os.getpid()

    def run_or_die(compute, folder, model, block):
        if block.start > 1000 and os.getpid() != own_pid:
            with suppress(FileExistsError):
                death.touch(exist_ok=False)
                os._exit(1)
        return run(compute, folder, model, block)

    monkeypatch.setattr(_streaming, "_run", run_or_die)
    for options in ["here"], ["there", "--scheduler", client.scheduler.address]:
        with pytest.raises(SystemExit, match="0"):
            main([command, "model", "in", "-o", *options])
    here, there = pl.read_parquet("here"), pl.read_parquet("there")
    assert death.exists()
    assert there["key"].to_list() == frame.index.tolist()
    assert_allclose(there[:, -1].to_numpy(), here[:, -1].to_numpy(), atol=1e-4)
