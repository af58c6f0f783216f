"""The cache of fits, in memory and on disk."""

import gc
import json
import os
import pickle
import subprocess
import sys
import threading
import time
import warnings
import weakref
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from types import FunctionType, ModuleType, SimpleNamespace

import joblib
import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import sktensorcomp as stc
import sktensorcomp.base
from sktensorcomp import KLNMF, Corpus, PMIWeighter, SVOVectorizer, TuckerCoreBuilder
from sktensorcomp._utils import _cache, cached
from sktensorcomp.cli import main
from sktensorcomp.datasets import make_corpus

PHRASES = [("noun0", "verb0", "noun1"), ("noun1", "verb1", "noun2")]
forget = _cache._look_up.cache_clear  # as a new process has


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """An empty cache that takes even the quickest fit."""
    monkeypatch.setenv("SKTENSORCOMP_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.delenv("SKTENSORCOMP_CACHE_MB")
    monkeypatch.setattr(_cache, "_MIN_SECONDS", 0)
    return tmp_path / "cache"


@pytest.fixture
def fits(monkeypatch):
    """One item for each table of words, or model of verbs, that has been fitted."""
    calls = []
    for cls, name in (
        (stc.base.BaseWordStep, "_fit_table"),
        (stc.base.BaseVerbStep, "_learn"),
    ):

        def counted(*args, original=vars(cls)[name]):  # noqa: B008
            calls.append(args[0])
            return original(*args)

        monkeypatch.setattr(cls, name, counted)
    return calls


def entries(folder):
    return list(folder.rglob("output.pkl"))


def stamp(key, size=0):
    """Return a number that tells one computation from another, in a new process."""
    forget()
    return cached(key, lambda: (time.perf_counter_ns(), np.zeros(size, "u1")))[0]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "make",
    [
        SVOVectorizer,
        lambda corpus: SVOVectorizer.van_de_cruys_2013(corpus, 4),
        lambda corpus: SVOVectorizer.polajnar_2014(corpus, 4),
        lambda corpus: SVOVectorizer(corpus, verbs=TuckerCoreBuilder(rank=3)),
    ],
)
def test_a_workers_copy_of_a_corpus_reads_the_same_fit(make, corpus, fits):
    fresh = make(corpus).fit()
    forget()
    read = make(pickle.loads(pickle.dumps(corpus))).fit()
    assert len(fits) == 2
    assert_array_equal(read.transform(PHRASES), fresh.transform(PHRASES))
    assert_array_equal(read.score_samples(PHRASES), fresh.score_samples(PHRASES))
    for name in ("words", "verbs"):
        assert vars(read.pipeline_[name]).keys() == vars(fresh.pipeline_[name]).keys()
    table, verbs = read.pipeline_["words"].table_, read.pipeline_["verbs"]
    arrays = table.noun_rows, *verbs.model_.arrays.values()
    assert not any(array.flags.writeable for array in arrays)


def test_a_flat_pipeline_is_cached_by_its_phrases_and_weights(corpus, fits):
    def fit(phrases, **params):
        steps = stc.WordLookup(make_corpus().contexts), stc.WhitenedSVD(random_state=0)
        verbs = stc.LogisticVerbMatrix(random_state=0)
        return make_pipeline(*steps, verbs).fit(phrases, **params)

    first, second = fit(corpus.triples), fit(corpus.triples)
    assert len(fits) == 2
    assert_array_equal(first.predict_proba(PHRASES), second.predict_proba(PHRASES))
    assert_array_equal(first[-1].n_iter_, second[-1].n_iter_)
    fit(corpus.triples[::2])
    weights = np.arange(len(corpus.triples))
    fit(corpus.triples, logisticverbmatrix__sample_weight=weights)
    assert len(fits) == 4


def test_another_corpus_seed_or_parameter_is_another_fit(corpus, fits):
    SVOVectorizer(corpus).fit()
    for params, n_new in [
        ({"corpus": make_corpus(random_state=1)}, 2),
        ({"corpus": stc.Corpus.from_tables(corpus.contexts, corpus.triples[1:])}, 1),
        ({"random_state": 1}, 2),
        ({"verbs__prior": 0.5}, 1),
    ]:
        fits.clear()
        SVOVectorizer(corpus).set_params(**params).fit()
        assert len(fits) == n_new


def test_settings_that_change_no_result_share_a_fit(fits):
    SVOVectorizer(make_corpus()).fit()
    settings = {"n_jobs": 2, "verbose": True}
    steps = SVOVectorizer(make_corpus(), **settings).fit().pipeline_
    assert len(fits) == 2
    assert steps["verbs"].get_params().items() >= settings.items()
    assert steps["words"].transformer_["whitenedsvd"].n_jobs == 2
    with pytest.raises(ValueError, match="n_jobs"):
        SVOVectorizer(make_corpus(), n_jobs=0).fit()


def same(X):
    return X


class Mine(PMIWeighter):
    pass


class Disguised(PMIWeighter):
    __module__ = "sktensorcomp"


@pytest.mark.parametrize(
    ("step", "n_fits", "n_files"),
    [
        (FunctionTransformer(np.sqrt, accept_sparse=True), 1, 1),
        (Mine(), 1, 0),
        (Disguised(), 1, 0),
        (KLNMF(2, tol=1), 2, 0),
        (KLNMF(2, tol=1, random_state=np.random.RandomState(0)), 2, 0),
        (FunctionTransformer(same), 2, 0),
        (FunctionTransformer(np.random.permutation), 2, 0),
        (FrozenEstimator(make_pipeline(FunctionTransformer()).fit([[1]])), 2, 0),
    ],
)
def test_only_repeatable_fits_are_kept(step, n_fits, n_files, fits, folder):
    table = stc.WordTable(["cat", "owl"], [[1.0, 2], [3, 1]])
    for _ in range(2):
        make_pipeline(stc.WordLookup(table), stc.OnWords(step)).fit(PHRASES)
    assert (len(fits), len(entries(folder))) == (n_fits, n_files)


def test_a_worker_lets_go_of_mapped_arrays_after_its_task(corpus, tmp_path):
    modifiers = [("noun0", "amod", "noun1", 2)]
    frame = pl.DataFrame(
        modifiers, ["modifier", "relation", "noun", "count"], orient="row"
    )
    corpus = Corpus.from_tables(corpus.contexts, corpus.triples, modifiers=frame)
    joblib.dump(corpus, tmp_path / "corpus")
    gc.disable()
    try:
        mapped = joblib.load(tmp_path / "corpus", mmap_mode="r")
        table = mapped.contexts
        arrays = list(map(weakref.ref, (table.noun_rows.data, table.modifiers.counts)))
        SVOVectorizer(mapped).fit_transform([("noun0", "verb0", "noun1")])
        del mapped, table
        assert [array() for array in arrays] == [None, None]
    finally:
        gc.enable()


SETTINGS = {"power": 1}


def raised(X):
    return X ** SETTINGS["power"]


@pytest.mark.parametrize("function", [raised, partial(raised), lambda X: raised(X)])
@pytest.mark.parametrize("on_disk", [False, True])
def test_a_function_that_reads_state_is_refitted(
    corpus, function, on_disk, monkeypatch, tmp_path
):
    words = make_pipeline(FunctionTransformer(function, accept_sparse=True))
    model = SVOVectorizer(corpus, words=words, memory=str(tmp_path) * on_disk or None)
    model.set_params(verbs=TuckerCoreBuilder(), composition="copy_object")
    before = model.fit().pipeline_
    monkeypatch.setitem(SETTINGS, "power", 2)
    after = model.fit().pipeline_
    rows = [fit["words"].table_.noun_rows.toarray() for fit in (before, after)]
    assert_allclose(rows[1], rows[0] ** 2)
    assert not np.allclose(before["verbs"].core_, after["verbs"].core_)


OWN_STEPS = """
from sktensorcomp.base import BaseVerbStep, BaseWordStep, VerbMatrices

def helper():
    return 1

class Words(BaseWordStep):
    def transform_rows(self, X):
        return X * helper()

class Verbs(BaseVerbStep):
    def learn(self, phrases, y=None):
        K = phrases.table.n_columns
        return VerbMatrices(phrases.verbs, [[[helper()] * K] * K] * len(phrases.verbs))
"""


def test_cached_fits_do_not_share_their_transformer(corpus):
    first, second = (SVOVectorizer(corpus).fit().pipeline_["words"] for _ in range(2))
    assert first.table_ is second.table_
    assert first.transformer_ is not second.transformer_


@pytest.mark.parametrize("edit", ["class", "helper", "method"])
@pytest.mark.parametrize("memory", [str, joblib.Memory])
def test_edited_code_is_refitted(corpus, edit, memory, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "own_steps", own := ModuleType("own_steps"))
    exec(OWN_STEPS, vars(own))

    def largest():
        model = SVOVectorizer(
            corpus, composition="copy_object", memory=memory(tmp_path)
        )
        words = clone(model).set_params(words=own.Words()).fit().pipeline_["words"]
        verbs = model.set_params(verbs=own.Verbs()).fit().pipeline_["verbs"]
        return np.array([words.table_.noun_rows.max(), verbs.verb_matrices_.max()])

    before, doubled = largest(), OWN_STEPS.replace("helper()]", "2]")
    doubled = doubled.replace("* helper()", "* 2")
    if edit == "method":  # in place, as IPython's autoreload does
        exec(doubled, new := {})
        own.Words.transform_rows.__code__ = new["Words"].transform_rows.__code__
        own.Verbs.learn.__code__ = new["Verbs"].learn.__code__
    else:
        exec(doubled if edit == "class" else "def helper(): return 2", vars(own))
    assert_allclose(largest(), 2 * before)


@pytest.mark.parametrize("name", ["_SOURCE", "_versions"])
def test_other_code_or_libraries_find_no_entry(name, monkeypatch):
    first = stamp("key")
    assert stamp("key") == first
    monkeypatch.setattr(_cache, name, [] if name == "_SOURCE" else list)
    assert stamp("key") != first


@pytest.mark.parametrize(
    "params",
    [
        {"words": KLNMF(3, max_iter=1)},
        {"verbs": stc.LogisticVerbMatrix(max_iter=1, C=1e4)},
    ],
)
def test_a_cached_fit_warns_again(corpus, params, fits):
    model = SVOVectorizer(corpus, **params)
    with warnings.catch_warnings(action="ignore"):
        model.fit()
    for _ in ("from memory", "from disk"):
        with pytest.warns(ConvergenceWarning) as caught:
            model.fit()
        assert (len(caught), len(fits)) == (1, 2)
        forget()


def test_overlapping_fits_keep_their_warnings_apart_and_leave_no_trace():
    both = threading.Barrier(2)

    def recall(name):
        def fit():
            both.wait()
            time.sleep(0.05 * (name == "slow"))
            warnings.warn(name, stacklevel=1)

        with _cache.use_store(False):
            cached(name, fit)

    with warnings.catch_warnings(action="ignore"), ThreadPoolExecutor(2) as threads:
        before = warnings.showwarning, list(warnings.filters)
        list(threads.map(recall, ["quick", "slow"]))
        assert (warnings.showwarning, warnings.filters) == before
    for name in ("quick", "slow"):
        with pytest.warns(UserWarning, match=name) as caught:
            recall(name)
        assert len(caught) == 1


def test_any_damage_is_computed_again_silently(folder, capfd):
    stamp("key", 8)
    (path,) = entries(folder)
    whole = path.read_bytes()
    flips = (whole[:i] + bytes([b ^ 1]) + whole[i + 1 :] for i, b in enumerate(whole))
    for contents in b"", whole[:5], whole[:-9], *list(flips)[::7]:
        path.write_bytes(whole)
        right = stamp("key", 8)
        path.write_bytes(contents)
        before = time.perf_counter_ns()
        forget()
        found, zeros = cached(
            "key", lambda: (time.perf_counter_ns(), np.zeros(8, "u1"))
        )
        assert (found == right or found > before) and zeros.tolist() == [0] * 8  # noqa: PT018
    for path in folder.rglob("*.*"):
        if path.is_file():
            path.write_bytes(b"\xff")
    with warnings.catch_warnings(action="error"):
        assert stamp("key") > before
        assert stamp("key") == stamp("key")
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("record", [b"", b"\xff", None])
def test_a_damaged_record_of_joblibs_is_repaired(record, folder, monkeypatch, recwarn):
    def in_a_new_process():  # joblib remembers the functions that it has checked
        copy = FunctionType(_cache._contents.__code__, vars(_cache))
        monkeypatch.setattr(_cache, "_contents", copy)
        return stamp("key")

    first, (path,) = in_a_new_process(), folder.rglob("func_code.py")
    path.unlink() if record is None else path.write_bytes(record)
    second = in_a_new_process()
    assert (second == first) == (record is None)
    assert in_a_new_process() == second
    assert not recwarn


def test_a_full_disk_is_left_as_it_was(folder, monkeypatch):
    def dump_half(value, file, **options):
        file.write(b"half")
        raise OSError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("joblib.numpy_pickle.dump", dump_half)
        assert stamp("key") != stamp("key")
    assert not list(folder.rglob("output*"))
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=20_000))
    assert stamp("large", 11_000) != stamp("large", 11_000)
    assert stamp("small", 5_000) == stamp("small", 5_000)


def test_what_cached_fits_share_is_read_only(corpus):
    model = SVOVectorizer.van_de_cruys_2013(corpus, 3, verbs__latent_verbs=True)
    with pytest.raises(ValueError, match="read-only"):
        model.fit().pipeline_["verbs"].core_[:] = 0


def test_memory_may_be_a_path(corpus, tmp_path):
    SVOVectorizer(corpus, memory=tmp_path / "own").fit()
    assert entries(tmp_path / "own")


def test_clearing_removes_the_entries_of_release_0_2(folder):
    folder.mkdir()
    for name in ("old.sktensorcomp", "notes.txt"):
        (folder / name).touch()
    stc.clear_cache()
    assert [path.name for path in folder.iterdir()] == ["notes.txt"]


def test_both_levels_are_bounded(folder, monkeypatch):
    monkeypatch.setenv("SKTENSORCOMP_CACHE_MB", "0.25")
    first, _, third = (stamp(key, 100_000) for key in range(3))
    assert stamp("huge", 300_000) != stamp("huge", 300_000)
    assert sum(path.stat().st_size for path in entries(folder)) <= 250_000
    assert stamp(2) == third
    assert stamp(0) != first
    monkeypatch.setenv("SKTENSORCOMP_CACHE_MB", "0")
    values = [cached(key, object) for key in range(17)]
    assert cached(1, object) is values[1]
    assert cached(0, object) is not values[0]


def test_it_can_be_turned_off(corpus, folder, tmp_path, monkeypatch):
    for memory in (False, str(tmp_path / "own")):
        SVOVectorizer(corpus, memory=memory).fit()
    monkeypatch.setenv("SKTENSORCOMP_CACHE_MB", "0")
    SVOVectorizer(corpus).fit()
    assert not folder.exists()
    assert len(entries(tmp_path / "own")) == 2


@pytest.mark.parametrize("size", ["2 GB", "-1", "nan", "inf"])
def test_a_bad_bound_is_named(size, corpus, monkeypatch):
    monkeypatch.setenv("SKTENSORCOMP_CACHE_MB", size)
    with pytest.raises(ValueError, match=r"SKTENSORCOMP_CACHE_MB is .* or to 0"):
        SVOVectorizer(corpus).fit()


def test_nothing_need_be_writable(folder, tmp_path, monkeypatch):
    def no_room(*args, **kwargs):
        raise OSError("No space left on device")

    first = stamp("kept")
    monkeypatch.setattr("joblib.numpy_pickle.dump", no_room)
    with warnings.catch_warnings(action="error"):
        assert stamp("new") != stamp("new")
    assert stamp("kept") == first
    monkeypatch.setenv("SKTENSORCOMP_CACHE_DIR", str(entries(folder)[0] / "in a file"))
    assert stamp("kept") != stamp("kept")
    assert stc.clear_cache() == 0


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_entries_are_private(folder, monkeypatch):
    first = stamp("key")
    (own,) = folder.iterdir()
    assert own.stat().st_mode & 0o77 == 0
    monkeypatch.setattr(_cache, "_folder", lambda: own)
    monkeypatch.setattr(os, "geteuid", lambda: own.stat().st_uid + 1)
    assert stamp("key") != first


def test_concurrent_threads_compute_once():
    calls, together = [], threading.Barrier(3)

    def look_up(_):
        together.wait()
        return cached("key", lambda: calls.append(time.sleep(0.1)) or len(calls))

    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(look_up, range(3))) == [1, 1, 1]


def test_the_command_shows_and_clears_only_our_files(folder, capsys):
    def run(*options):
        with pytest.raises(SystemExit, match="0"):
            main(["cache", *options])
        return capsys.readouterr().out

    stamp("key", 200_000)
    (folder / "notes.txt").write_text("mine")
    assert run() == f"{folder}\n1 entry, 0.2 MB, of at most 4,000 MB\n"
    cleared = json.loads(run("--clear", "--json"))
    assert cleared["freed_bytes"] > 200_000
    assert cleared["entries"] == cleared["bytes"] == 0
    assert [path.name for path in folder.iterdir()] == ["notes.txt"]


HOLDER = """
import time
from sktensorcomp._utils import cached
cached("shared", lambda: print(flush=True) or time.sleep(1) or "theirs")
cached("killed", lambda: print(flush=True) or time.sleep(99))
"""


@pytest.mark.slow
def test_a_process_waits_for_anothers_fit_unless_that_is_killed():
    command = [sys.executable, "-c", HOLDER]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as holder:
        try:
            holder.stdout.readline()
            assert cached("shared", lambda: "ours") == "theirs"
            holder.stdout.readline()
        finally:
            holder.kill()
    assert cached("killed", lambda: "ours") == "ours"
