"""Tables of any length: blocks, Parquet folders and resident memory."""

import json
import subprocess
import sys
import time
from itertools import islice, product

import numpy as np
import pandas as pd
import polars as pl
import psutil
import pytest
from numpy.testing import assert_allclose

from sktensorcomp import PhrasePairClassifier, SVOVectorizer, save_model
from sktensorcomp.cli import _streaming, main
from sktensorcomp.io import _streams

ROWS = pl.DataFrame(
    {
        "id": [f"{i:03}" for i in range(25)],
        "subject": [f"the red cat {i}" for i in range(25)],
        "verb": ["eats", "was seen by", "does not like", "IsA", "zorns"] * 5,
        "object": ["mice", "a dog", "<absent>", "pet", "Ada"] * 5,
    }
)


@pytest.fixture(scope="module")
def model():
    return SVOVectorizer().fit()


@pytest.fixture
def shell(capsys, monkeypatch, tmp_path):
    """Run a command in blocks of a few rows; return its status and all its output."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(_streaming, "_ROWS_PER_TASK", 4)
    monkeypatch.setattr(_streaming, "_STRINGS_PER_CALL", 9)
    monkeypatch.setattr(_streams, "_BLOCK_LENGTH", 300)

    def run(line):
        with pytest.raises(SystemExit) as stop:
            main(line.split())
        return stop.value.code, "".join(capsys.readouterr())

    return run


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "in").mkdir()
    for i, part in enumerate(ROWS.iter_slices(2)):  # part.10 comes after part.9
        part.write_parquet(path / f"part.{i}.parquet")
    ROWS[:0].write_parquet(path / "part.99.parquet")
    (path / "_SUCCESS").touch()
    (path / ".part.0.parquet").touch()
    return path


@pytest.mark.parametrize("source", ["in", "in.csv", "in.jsonl", "in.parquet"])
def test_a_folder_is_written_with_each_rows_key(shell, folder, model, source):
    ROWS.write_csv("in.csv"), ROWS.write_ndjson("in.jsonl")
    ROWS.write_parquet("in.parquet")
    assert shell(f"score pretrained {source} -o out") == (0, "Wrote out: 25 phrases.\n")
    found = pl.read_parquet("out")
    assert found.drop("plausibility").equals(ROWS.with_columns(row=np.arange(25)))
    assert_allclose(found["plausibility"], model.score_samples(ROWS), atol=1e-4)


@pytest.mark.parametrize("output", ["out.parquet", "out.npy", "out.csv", "out.jsonl"])
def test_features_are_the_same_in_every_format(shell, folder, model, output):
    assert shell(f"embed pretrained in -o {output}")[0] == 0
    found = {
        "out.parquet": lambda path: pl.read_parquet(path)["features"].to_numpy(),
        "out.npy": np.load,
        "out.csv": lambda path: pl.read_csv(path)[:, 3:].to_numpy(),
        "out.jsonl": lambda path: pl.read_ndjson(path)["features"].to_list(),
    }[output](output)
    assert_allclose(found, model.transform(ROWS), atol=1e-5)


def test_pairs_keep_their_columns_across_blocks(shell):
    sides = ROWS.drop("id"), ROWS.drop("id").reverse()
    left, right = (
        s.select(pl.all().name.suffix(n)) for s, n in zip(sides, "12", strict=True)
    )
    pairs = left.hstack(right)
    pairs.with_columns(n=np.arange(25)).write_csv("in.csv")
    assert shell("compare pretrained in.csv -o out.csv")[0] == 0
    found, expected = pl.read_csv("out.csv"), PhrasePairClassifier().fit()
    assert found["n"].to_list() == list(range(25))
    assert_allclose(found[:, -5:], expected.predict_proba(pairs), atol=2e-4)


def test_a_partitioned_folder_gives_its_column(shell, model):
    ROWS.write_parquet("in", partition_by="verb")
    for path in pl.scan_parquet("in", include_file_paths="f").collect()["f"].unique():
        pl.read_parquet(path, hive_partitioning=False).drop("verb").write_parquet(path)
    assert shell("score pretrained in -o out")[0] == 0
    found = pl.read_parquet("out").sort("id")
    assert_allclose(found["plausibility"], model.score_samples(ROWS), atol=1e-4)


def test_only_subfolders_are_columns_and_they_stay_text(shell, tmp_path):
    for zip_code in "007", "a%2Fb", "__HIVE_DEFAULT_PARTITION__":
        (path := tmp_path / f"subject=zebra/in/zip={zip_code}").mkdir(parents=True)
        ROWS[:1].write_parquet(path / "a.parquet")
    assert shell("score pretrained subject=zebra/in -o out")[0] == 0
    found = pl.read_parquet("out")
    assert found["zip"].to_list() == ["007", None, "a/b"]
    assert set(found["subject"]) == {"the red cat 0"}


def test_keys_survive_as_bytes_and_as_a_pandas_range(shell):
    frame = ROWS.to_pandas().assign(hash=b"\0\xff")
    frame.set_axis(pd.RangeIndex(5, 55, 2, name="key")).to_parquet("in.parquet")
    assert shell("score pretrained in.parquet -o out")[0] == 0
    found = pl.read_parquet("out")
    assert found["key"].to_list() == list(range(5, 55, 2))
    assert set(found["hash"]) == {b"\0\xff"}


@pytest.mark.parametrize("command", ["score -o out", "dedupe -q -o out.jsonl"])
def test_late_keys_and_types_hold_for_the_whole_output(shell, tmp_path, command):
    rows = [row | {"n": 1, "z": None} for row in ROWS.to_dicts()]
    rows[-1] |= {"n": 0.5, "z": 5, "note": "late"}
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert shell(f"{command} pretrained in.jsonl")[0] == 0
    found = (
        pl.read_parquet("out") if "score" in command else pl.read_ndjson("out.jsonl")
    )
    assert found["n", "z", "note"].rows()[-2:] == [(1, None, None), (0.5, 5, "late")]


def test_later_parts_are_read_by_name_or_refused(shell, folder):
    assert shell("score pretrained in -o a.csv")[0] == 0
    ROWS[2:4, ::-1].write_parquet(folder / "part.1.parquet")
    assert shell("score pretrained in -o b.csv")[0] == 0
    assert pl.read_csv("a.csv").equals(pl.read_csv("b.csv"))
    ROWS[2:4].drop("verb").write_parquet(folder / "part.1.parquet")
    status, text = shell("score pretrained in -o out")
    assert status == 1
    assert "part.1.parquet: the earlier rows have a column 'verb'" in text
    assert {p.name for p in folder.parent.iterdir()} == {"in", "a.csv", "b.csv"}


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ("{oops}", "line 26 column 2"),
        (
            '{"subject": "a", "verb": null, "object": "b"}',
            "row 26: the verb is missing",
        ),
        (
            json.dumps({"subject": "a " * 1500, "verb": "is", "object": "b"}),
            "Counting from row 2",
        ),
    ],
    ids=["syntax", "missing", "long"],
)
def test_a_late_fault_is_named_by_its_place_in_the_file(shell, tmp_path, last, message):
    (tmp_path / "in.jsonl").write_text(ROWS.write_ndjson() + last)
    status, text = shell("score pretrained in.jsonl -o out.csv")
    assert status == 1
    assert message in text
    assert not (tmp_path / "out.csv").exists()


def test_only_an_earlier_output_is_replaced(shell, folder):
    assert shell("score pretrained in -o out")[0] == 0
    assert shell("score pretrained in/part.0.parquet -o out")[0] == 0
    assert len(pl.read_parquet("out")) == 2
    (folder.parent / "out" / "notes.txt").touch()
    for line, message in [
        ("in -o out", "holds notes.txt"),
        ("in -o no/such", "folder of no/such does not exist"),
        ("in -o -", "cannot be the output"),
        ("in -o in", "is also an input"),
        ("in -o in/scores", "is inside an input"),
        ("out/part-000000000000.parquet -o out", "holds an input"),
        ("in/part.0.parquet -o in/part.1.parquet", "is a file"),
    ]:
        status, text = shell(f"score pretrained {line}")
        assert status == 1
        assert message in text
    assert len(list((folder.parent / "out").iterdir())) == 2


def test_all_the_blocks_give_one_warning(shell, corpus):
    save_model(SVOVectorizer(corpus, handle_unknown="warn").fit(), "model")
    ROWS.write_csv("in.csv")
    _, text = shell("score model in.csv -o out.csv")
    assert text.count("warning:") == 1
    assert "25 of 25 rows" in text


def never_repeating(model, n):
    nouns = [w for w in model.pipeline_[0].table_.nouns[:3000] if w.isalpha()]
    texts = pl.Series(list(map(" ".join, islice(product(nouns, repeat=2), 3 * n))))
    return pl.DataFrame(
        {
            "subject": texts[::3],
            "verb": "is the " + texts[1::3] + " of",
            "object": texts[2::3],
        }
    )


def run_under_cap(arguments, cap):
    """Return Python's output and peak resident bytes; kill it if those pass the cap."""
    command, peak = [sys.executable, *map(str, arguments)], 0
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        while child.poll() is None:
            if (peak := max(peak, child.memory_info().rss)) > cap:
                child.kill()
                pytest.fail(f"It took {peak:,} bytes.")
            time.sleep(0.01)
        assert child.returncode == 0
        return child.stdout.read(), peak


@pytest.mark.slow
@pytest.mark.parametrize("command", ["score", "embed", "compare"])
def test_the_commands_stay_within_a_gigabyte(model, tmp_path, command):
    rows = never_repeating(model, 50_000)
    if command == "compare":
        rows = rows[::2].hstack(rows[1::2].select(pl.all().name.suffix("2")))
        rows = rows.rename({name: f"{name}1" for name in rows.columns[:3]})
    rows.write_csv(table := tmp_path / "in.csv")
    line = "-m", "sktensorcomp", command, "pretrained", table, "-o", tmp_path / "out"
    assert f"{len(rows):,}" in run_under_cap(line, 1e9)[0]


@pytest.mark.slow
def test_transform_takes_little_more_than_its_output(model, tmp_path):
    never_repeating(model, 200_000).write_parquet(table := tmp_path / "in.parquet")
    script = """if True:
        import sys, polars, psutil, sktensorcomp
        phrases = polars.read_parquet(sys.argv[1]).rows()
        model = sktensorcomp.SVOVectorizer(n_jobs=2).fit()
        model.transform(phrases[:1])
        print(psutil.Process().memory_info().rss, model.transform(phrases).nbytes)
    """
    text, peak = run_under_cap(["-c", script, table], 3e9)
    before, size = map(int, text.split())
    assert 0.9 < (peak - before) / size < 1.2
