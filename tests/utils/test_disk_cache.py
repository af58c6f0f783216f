import errno
import json
import os
import pickle
import shutil
import subprocess
import sys
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pytest
from numpy.testing import assert_array_equal
from sklearn.exceptions import ConvergenceWarning
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import sktensorcomp as stc
from sktensorcomp import KLNMF, PMIWeighter, SVOVectorizer, clear_cache
from sktensorcomp._utils import (
    _threads,
    cache_folder,
    in_parts,
    lasting_key,
    on_disk,
    thread_pool,
)
from sktensorcomp._utils._cache import (
    _claims,
    _entries,
    _folder,
    _keys,
    _parts,
    _recall,
)
from sktensorcomp.cli import main
from sktensorcomp.datasets import _wikipedia, make_corpus

PHRASES = [("noun0", "verb0", "noun1"), ("noun1", "verb1", "noun2")]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """An empty cache that takes even the quickest fit."""
    monkeypatch.setenv("SKTENSORCOMP_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.delenv("SKTENSORCOMP_CACHE_MB")
    monkeypatch.setattr(_recall, "MIN_SECONDS", 0)
    monkeypatch.setattr(_recall, "_BYTES_READ_A_SECOND", np.inf)
    return tmp_path / "cache"


@pytest.fixture
def computed(monkeypatch):
    """One item for each piece of cacheable work that has run."""
    calls, original = [], _recall.with_warnings
    monkeypatch.setattr(
        _recall, "with_warnings", lambda work: calls.append(work) or original(work)
    )
    return calls


def files(folder):
    return set(folder.iterdir()) if folder.is_dir() else set()


def stamp(key, size=0):
    """A number that tells one computation from another."""
    return on_disk((key,), lambda: (time.perf_counter_ns(), np.zeros(size, "u1")))[0]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "make",
    [
        SVOVectorizer,
        lambda corpus: SVOVectorizer.van_de_cruys_2013(corpus, 4),
        lambda corpus: SVOVectorizer.polajnar_2014(corpus, 4),
        lambda corpus: SVOVectorizer(corpus, verbs=stc.TuckerCoreBuilder(rank=3)),
    ],
)
def test_a_cached_fit_equals_a_fresh_one(make, computed):
    fresh = make(make_corpus()).set_params(memory=False).fit()
    make(make_corpus()).fit()
    cached = make(make_corpus()).fit()
    assert len(computed) == 2
    assert_array_equal(cached.transform(PHRASES), fresh.transform(PHRASES))
    assert_array_equal(cached.score_samples(PHRASES), fresh.score_samples(PHRASES))
    for name in ("words", "verbs"):
        assert vars(cached.pipeline_[name]).keys() == vars(fresh.pipeline_[name]).keys()
    table, verbs = cached.pipeline_["words"].table_, cached.pipeline_["verbs"]
    arrays = table.noun_rows, *verbs.model_.arrays.values()
    assert not any(array.flags.writeable for array in arrays)
    assert verbs._nouns is table.nouns  # or each transform would compare them


def test_a_workers_copy_of_a_corpus_finds_the_same_entries(computed):
    corpus = make_corpus(random_state=2027)  # which no other test has unpickled
    SVOVectorizer(corpus).fit()
    SVOVectorizer(pickle.loads(pickle.dumps(corpus))).fit()
    assert len(computed) == 2


def test_a_flat_pipeline_is_cached_by_its_phrases_and_weights(corpus, computed):
    def fit(phrases, **params):
        steps = stc.WordLookup(make_corpus().contexts), stc.WhitenedSVD(random_state=0)
        verbs = stc.LogisticVerbMatrix(random_state=0)
        return make_pipeline(*steps, verbs).fit(phrases, **params)

    first, second = fit(corpus.triples), fit(corpus.triples)
    assert len(computed) == 2
    assert_array_equal(first.predict_proba(PHRASES), second.predict_proba(PHRASES))
    assert_array_equal(first[-1].n_iter_, second[-1].n_iter_)
    fit(corpus.triples[::2])
    weights = np.arange(len(corpus.triples))
    fit(corpus.triples, logisticverbmatrix__sample_weight=weights)
    assert len(computed) == 4


def test_another_corpus_seed_or_parameter_is_another_fit(corpus, computed):
    SVOVectorizer(corpus).fit()
    for params, n_new in [
        ({"corpus": make_corpus(random_state=1)}, 2),
        ({"corpus": stc.Corpus.from_tables(corpus.contexts, corpus.triples[1:])}, 1),
        ({"random_state": 1}, 2),
        ({"verbs__prior": 0.5}, 1),
    ]:
        computed.clear()
        SVOVectorizer(corpus).set_params(**params).fit()
        assert len(computed) == n_new


def test_settings_that_change_no_result_share_a_fit(computed):
    SVOVectorizer(make_corpus()).fit()
    settings = {"n_jobs": 2, "verbose": True, "handle_unknown": "ignore"}
    steps = SVOVectorizer(make_corpus(), **settings).fit().pipeline_
    assert len(computed) == 2
    assert steps["verbs"].get_params().items() >= settings.items()
    assert steps["words"].transformer_["whitenedsvd"].n_jobs == 2
    with pytest.raises(ValueError, match="n_jobs"):
        SVOVectorizer(make_corpus(), n_jobs=0).fit()


def test_a_cached_fit_warns_again_unless_told_not_to(computed):
    def warned(**params):
        corpus = make_corpus()
        rows = [*corpus.triples.rows(), ("yeti", "verb0", "noun1", 1)]
        corpus = stc.Corpus.from_tables(corpus.contexts, rows)
        with warnings.catch_warnings(record=True, action="always") as caught:
            SVOVectorizer(corpus, words=KLNMF(3, max_iter=1), **params).fit()
        return [each.category for each in caught]

    assert warned(handle_unknown="ignore") == [ConvergenceWarning]
    assert warned() == warned(memory=False) == [ConvergenceWarning, UserWarning]
    assert len(computed) == 2


class Mine(PMIWeighter):
    pass


class Disguised(PMIWeighter):
    __module__ = "sktensorcomp"


@pytest.mark.parametrize(
    "step",
    [
        KLNMF(),
        KLNMF(random_state=np.random.RandomState(0)),
        Mine(),
        Disguised(),
        FunctionTransformer(stamp),
        FunctionTransformer(np.vectorize(stamp)),
        FunctionTransformer(np.random.permutation),
        FunctionTransformer(np.apply_along_axis, kw_args={"func1d": stamp}),
        FrozenEstimator(StandardScaler().fit([[1]])),
    ],
)
def test_unseeded_steps_and_users_code_have_no_key(step):
    assert lasting_key(make_pipeline(FunctionTransformer(np.sqrt))) is not None
    assert lasting_key(step) is None
    assert lasting_key(stc.OnWords(make_pipeline(PMIWeighter(), step))) is None


def test_steps_after_a_users_step_follow_its_output(monkeypatch):
    before = SVOVectorizer(make_corpus(), words=Mine()).fit_transform(PHRASES)
    monkeypatch.setattr(Mine, "fit_transform_rows", lambda self, X, y=None: X)
    monkeypatch.setattr(Mine, "transform_rows", lambda self, X: X)
    after, expected = (
        SVOVectorizer(make_corpus(), words=Mine(), memory=memory).fit_transform(PHRASES)
        for memory in (None, False)
    )
    assert_array_equal(after, expected)
    assert not np.array_equal(after, before)


def test_other_code_or_libraries_find_no_entry(monkeypatch, tmp_path, folder):
    first = stamp("key")
    with monkeypatch.context() as patch:
        patch.setattr(_keys, "_versions", lambda: ["0"])
        assert stamp("key") != first
    copy = shutil.copytree(
        _keys._PACKAGE, tmp_path / "copy", ignore=shutil.ignore_patterns("data")
    )
    monkeypatch.setattr(_keys, "__file__", str(copy / "__init__.py"))
    monkeypatch.setattr(_keys, "_PACKAGE", copy)
    assert _keys.code_digest() == _keys.IMPORTED_CODE
    (copy / "words" / "_pmi.py").write_text("changed")
    assert stamp("new") != stamp("new")  # the running code is no longer that on disk
    monkeypatch.setattr(_keys, "IMPORTED_CODE", _keys.code_digest())
    assert stamp("key") != first


def test_any_damage_is_computed_again_silently(folder, monkeypatch):
    monkeypatch.setattr(_recall, "code_digest", lambda: _keys.IMPORTED_CODE)  # speed
    stamp("other", 8)
    (other,) = files(folder)
    first = stamp("key", 8)
    (path,) = files(folder) - {other}
    whole = path.read_bytes()
    damaged = [b"", whole[:5], whole[:-1], whole + b"\0", other.read_bytes()]
    for i, byte in enumerate(whole):
        damaged.append(whole[:i] + bytes([byte ^ 1 << i % 8]) + whole[i + 1 :])
    with warnings.catch_warnings(action="error"):
        for contents in damaged:
            path.write_bytes(contents)
            before = time.perf_counter_ns()
            assert stamp("key", 8) > before
    assert stamp("key") == stamp("key") != first


def test_the_least_recently_used_goes_first(folder, monkeypatch):
    monkeypatch.setenv("SKTENSORCOMP_CACHE_MB", "0.25")
    first, second = stamp("first", 100_000), stamp("second", 100_000)
    for path in files(folder):
        os.utime(path, (1, 1))
    assert stamp("first") == first
    assert stamp("huge", 300_000) != stamp("huge", 300_000)
    stamp("third", 100_000)
    assert sum(path.stat().st_size for path in files(folder)) <= 250_000
    assert stamp("first") == first
    assert stamp("second") != second


def test_only_our_files_are_deleted(folder, monkeypatch):
    monkeypatch.setenv("SKTENSORCOMP_CACHE_MB", "0.15")
    (folder / f"{'a' * 64}.sktensorcomp").mkdir(parents=True)
    for name in ("notes.txt", "my.sktensorcomp", "b" * 64, "x.partial"):
        (folder / name).write_bytes(bytes(200_000))
    others = files(folder)
    (folder / f"{'c' * 64}.sktensorcomp.{'d' * 32}.partial").write_text("a dead write")
    for key in range(3):
        stamp(key, 100_000)
    (entry,) = files(folder) - others
    assert entry.stat().st_size == clear_cache()
    assert files(folder) == others


def test_quick_fits_leave_nothing(folder, monkeypatch):
    monkeypatch.setattr(_recall, "MIN_SECONDS", 3600)
    SVOVectorizer(make_corpus()).fit()
    assert not files(folder)


def test_it_can_be_turned_off(folder, tmp_path, monkeypatch):
    for memory in (False, str(tmp_path / "own")):
        SVOVectorizer(make_corpus(), memory=memory).fit()
    monkeypatch.setenv("SKTENSORCOMP_CACHE_MB", "0")
    SVOVectorizer(make_corpus()).fit()
    assert not folder.exists()
    assert files(tmp_path / "own")


@pytest.mark.parametrize("size", ["2 GB", "-1", "nan", "inf"])
def test_a_bad_bound_is_named(size, corpus, monkeypatch):
    monkeypatch.setenv("SKTENSORCOMP_CACHE_MB", size)
    with pytest.raises(ValueError, match=r"SKTENSORCOMP_CACHE_MB is .* or to 0"):
        SVOVectorizer(corpus).fit()


def test_nothing_need_be_writable(folder, monkeypatch):
    first, original = stamp("kept"), _entries.open_private

    def on_a_full_disk(path, mode):
        if mode == "xb":
            path.touch()
            raise OSError(errno.ENOSPC, "No space left on device")
        return original(path, mode)

    monkeypatch.setattr(_entries, "open_private", on_a_full_disk)
    assert stamp("new") != stamp("new")
    assert stamp("kept") == first
    (entry,) = files(folder)
    monkeypatch.setenv("SKTENSORCOMP_CACHE_DIR", str(entry / "under a file"))
    assert stamp("kept") != stamp("kept")
    assert clear_cache() == 0


def test_no_home_means_no_cache(monkeypatch):
    monkeypatch.delenv("SKTENSORCOMP_CACHE_DIR")
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *a, **k: Path("~/x"))
    assert cache_folder() is None
    assert stamp("key") != stamp("key")


@posix_only
def test_entries_are_private(folder, monkeypatch):
    first = stamp("key")
    assert [p.stat().st_mode & 0o77 for p in (folder, *files(folder))] == [0, 0]
    monkeypatch.setattr(_entries, "user_id", lambda: os.geteuid() + 1)
    assert stamp("key") != first


def test_concurrent_callers_compute_once(folder):
    calls, together = [], threading.Barrier(3)

    def recall(_):
        together.wait()
        return on_disk(("key",), lambda: calls.append(time.sleep(0.2)) or len(calls))

    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(recall, range(3))) == [1, 1, 1]
    assert len(files(folder)) == 1


def test_a_caller_that_waits_lends_its_threads(folder, monkeypatch):
    monkeypatch.setattr(_threads, "available_cores", lambda: 2)
    for module in (_threads, _claims):
        monkeypatch.setattr(module, "thread_count", lambda n_jobs: 1)

    def fit():
        while not any(path.stat().st_size for path in folder.glob("*.loans")):
            time.sleep(0.001)
        together = threading.Barrier(2, timeout=30)
        with thread_pool(None) as run:
            return sorted(run(lambda _: together.wait(), range(2)))

    with ThreadPoolExecutor(2) as threads:
        results = list(threads.map(lambda _: on_disk(("key",), fit), range(2)))
    assert results == [[0, 1]] * 2
    assert len(files(folder)) == 1


@pytest.mark.parametrize("helper_fails", [False, True])
def test_a_caller_that_waits_takes_parts_from_the_end(folder, helper_fails):
    holding, helping, done = threading.Event(), threading.Event(), []

    def recall(who):
        def compute(i):
            done.append((who, i))
            if who == "holder":
                holding.set()
                assert helping.wait(30)
            elif i == 1 or helper_fails:
                helping.set()
                assert not helper_fails
            return i * i

        def fit():
            in_parts(compute, (squares := {}).__setitem__, 4, n_jobs=1)
            return squares

        assert who == "holder" or holding.wait(30)
        return on_disk(("key",), fit, may_help=True)

    with ThreadPoolExecutor(2) as threads:
        results = list(threads.map(recall, ["holder", "helper"]))
    assert results == [{0: 0, 1: 1, 2: 4, 3: 9}] * 2
    by_holder = [i for who, i in done if who == "holder"]
    assert by_holder == ([0, 1, 2, 3] if helper_fails else [0])
    assert len(files(folder)) == 1


def test_a_late_helper_finds_no_parts(folder):
    def parts():
        in_parts(done.append, lambda *_: None, 3, n_jobs=1)

    def fit():
        parts()
        (claim,) = folder.glob("*.claim")
        with ThreadPoolExecutor(1) as thread:
            thread.submit(_parts.help_with, claim.with_suffix(""), parts).result()
        return "fitted"

    done = []
    on_disk(("key",), fit, may_help=True)
    assert done == [0, 1, 2]
    assert len(files(folder)) == 1


def test_parts_displace_no_entry(folder):
    folder.mkdir(exist_ok=True)
    entry, small, large, later = (folder / f"{c * 64}{_folder.ENTRY}" for c in "abcd")
    _folder.store(entry, [bytes(500)], 1000)
    _folder.store_in_spare_room(large, [bytes(600)], 1000)
    _folder.store_in_spare_room(small, [bytes(300)], 1000)
    assert set(folder.iterdir()) == {entry, small}
    _folder.store(later, [bytes(300)], 1000)
    assert set(folder.iterdir()) == {entry, later}


@pytest.mark.parametrize("step", [stc.LogisticVerbMatrix, stc.TuckerCoreBuilder])
def test_a_fit_with_a_helper_equals_one_without(step, folder, monkeypatch):
    def fit(memory=None):
        model = SVOVectorizer(make_corpus(), verbs=step(), memory=memory)
        return model.fit().pipeline_["verbs"].verb_matrices_

    def help_first(entry, **role):
        """Stands in for a process that arrives as the holder begins."""
        with ThreadPoolExecutor(1) as thread:
            if helpers[-1]:
                thread.submit(helpers[-1]).result()
        assert (
            len(files(folder)) > 8 or not helpers[-1] or step is stc.TuckerCoreBuilder
        )
        return _parts.working_on(entry, **role)

    expected, helpers = fit(memory=False), []
    monkeypatch.setattr(_recall, "working_on", help_first)
    monkeypatch.setattr(
        _recall,
        "claimed",
        lambda entry, helper: helpers.append(helper) or _claims.claimed(entry, helper),
    )
    assert_array_equal(fit(), expected)
    assert len(files(folder)) == 2  # the words and the verbs


def test_the_bundled_counts_are_decoded_once(monkeypatch, computed):
    monkeypatch.setattr(_wikipedia, "_decode", make_corpus)
    first, second = (_wikipedia.load_wikipedia.__wrapped__() for _ in range(2))
    assert len(computed) == 1
    assert first.triples.equals(second.triples)


def test_the_command_shows_and_clears(folder, capsys):
    def run(*options):
        with pytest.raises(SystemExit, match="0"):
            main(["cache", *options])
        return capsys.readouterr().out

    stamp("key", 200_000)
    assert run() == f"{folder}\n1 entry, 0.2 MB, of at most 4,000 MB\n"
    cleared = json.loads(run("--clear", "--json"))
    assert cleared["freed_bytes"] > 200_000
    assert cleared["entries"] == cleared["bytes"] == len(files(folder)) == 0


WRITER = """
from contextlib import nullcontext
from sktensorcomp import SVOVectorizer
from sktensorcomp._utils import on_disk
from sktensorcomp._utils._cache import _recall
from sktensorcomp.datasets import make_corpus
_recall.MIN_SECONDS = 0
SVOVectorizer(make_corpus()).fit()
def hang(*keys):
    _recall.disk_cache = nullcontext  # so that the claims nest
    on_disk(keys[:1], lambda: hang(*keys[1:])) if keys else input("holding\\n")
hang("suspended", "killed", "abandoned")
"""


@pytest.mark.slow
@posix_only
def test_another_process_shares_its_fits_and_never_blocks(folder, computed):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", WRITER], **pipes) as writer:
        try:
            assert writer.stdout.readline() == "holding\n"
            SVOVectorizer(make_corpus()).fit()
            assert not computed
            psutil.Process(writer.pid).suspend()
            assert stamp("suspended") == stamp("suspended")
            psutil.Process(writer.pid).resume()
        finally:
            writer.kill()
        assert stamp("killed") == stamp("killed")
    assert [path.suffix for path in files(folder)] == [".sktensorcomp"] * 4
