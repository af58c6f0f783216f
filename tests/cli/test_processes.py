"""Ctrl-C, killed workers and closed pipes, on real processes."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from sktensorcomp import SVOVectorizer, save_model
from sktensorcomp.datasets import make_corpus

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals"),
]
PATIENCE = 120  # seconds

# The command stops where it calls `pause`, so that no signal comes early or late.
SCRIPT = """
import os, signal, sys, time
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
def pause(*_):
    print(os.getpid(), flush=True)
    for _ in range(6000):
        time.sleep(0.1)
{}
from sktensorcomp.cli import main
main()
"""
# Each worker starts to count, and stops.
IN_A_WORKER = """
import joblib, sktensorcomp.text
def count_corpus(*_, n_jobs, **__):
    joblib.Parallel(n_jobs)(joblib.delayed(pause)() for _ in range(n_jobs))
sktensorcomp.text.count_corpus = count_corpus
"""
COUNT = "count a.conllu -o out -q --n-jobs 2"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("processes")
    save_model(SVOVectorizer(make_corpus()).fit(), folder / "a.model")
    (folder / "a.csv").write_text("s,v,o\nnoun0,verb0,noun1\nnoun1,verb1,noun2\n")
    (folder / "a.conllu").touch()
    return folder


@pytest.fixture
def start(folder):
    """Start a command in its own process group; it must leave no file behind."""
    started, before = [], set(folder.iterdir())

    def start(command, setup="", stdout=subprocess.PIPE):
        arguments = [sys.executable, "-c", SCRIPT.format(setup), *command.split()]
        env = os.environ | {"PYTHONUNBUFFERED": ""}
        pipes = {"stdout": stdout, "stderr": subprocess.PIPE, "text": True}
        started.append(
            subprocess.Popen(arguments, cwd=folder, env=env, process_group=0, **pipes)
        )
        return started[-1]

    yield start
    for process in started:
        if not process.stderr.closed:  # so some of the group may still be running
            with process, suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    assert set(folder.iterdir()) == before


def outcome(process):
    """The status and the messages, once every worker has closed their pipe."""
    messages = process.communicate(timeout=PATIENCE)[1]
    return process.returncode, messages


def test_a_killed_worker_gets_one_line(start):
    process = start(COUNT, IN_A_WORKER)
    os.kill(int(process.stdout.readline()), signal.SIGKILL)
    status, messages = outcome(process)
    assert (status, messages.count("\n")) == (1, 1)
    assert "--n-jobs" in messages


def test_ctrl_c_ends_the_workers_too(start):
    process = start(COUNT, IN_A_WORKER)
    assert process.pid not in [int(process.stdout.readline()) for _ in range(2)]
    os.killpg(process.pid, signal.SIGINT)
    assert outcome(process) == (130, "")


def test_ctrl_c_leaves_no_partial_file(start, folder):
    process = start("embed a.model a.csv -o out.npy -q", "os.fsync = pause")
    process.stdout.readline()
    assert len(list(folder.glob(".*.partial"))) == 1
    process.send_signal(signal.SIGINT)
    assert outcome(process) == (130, "")


def test_a_closed_pipe_is_quiet(start):
    reader, writer = os.pipe()
    os.close(reader)
    process = start("embed a.model a.csv -q", stdout=writer)  # fails as it flushes
    os.close(writer)
    assert outcome(process) == (1, "")


def test_standard_output_with_no_room_gets_one_line(start, tmp_path):
    setup = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))"
    with (tmp_path / "out").open("w") as file:
        process = start("--help", f"sys.dont_write_bytecode = True; {setup}", file)
    status, messages = outcome(process)
    assert (status, messages.count("\n")) == (1, 1)
    assert "standard output" in messages
