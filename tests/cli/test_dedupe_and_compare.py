"""The commands dedupe and compare."""

import csv
import datetime
import json

import polars as pl
import pytest

from sktensorcomp import PhraseDeduplicator, PhrasePairClassifier, save_model
from sktensorcomp.cli import main

TABLE = """\
id,Head,relation,tail,score,note,group
1,Acme,bought,the mine,0.90,=1+1,x
2,the mine,was purchased by,Acme Corp.,1.00,,x

3,Acme,did not buy,the mine,0.5,"a, ""b""\",y
4,Acme,bought,the mine,,007,y
"""
PAIRS = """\
key\ts1\tv1\to1\ts2\tv2\to2
a\tAcme\tbought\ta mine\ta mine\twas bought by\tAcme
b\tAcme\tbought\ta mine\tAcme\tbought\ta shoe
"""


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "facts.csv").write_text(TABLE)
    (tmp_path / "pairs.tsv").write_text(PAIRS)

    def run(command, status=0):
        with pytest.raises(SystemExit) as ended:
            main(command.split())
        assert ended.value.code == status
        found = capsys.readouterr()
        if status or "--json" not in command:
            return found.err if status else found.out
        return [json.loads(line) for line in found.out.splitlines()]

    return run


def test_dedupe_adds_to_every_row(run):
    said = run("dedupe pretrained facts.csv -o out.csv")
    assert said == "Wrote out.csv: 4 phrases, 2 groups, 1 conflicts.\n"
    with open("out.csv", encoding="utf-8-sig") as file:
        found = {name: cells for name, *cells in zip(*csv.reader(file), strict=True)}
    assert list(found)[:7] == TABLE.split()[0].split(",")
    assert found["id"] == ["1", "2", "3", "4"]
    assert found["score"] == ["0.90", "1.00", "0.5", ""]
    assert found["note"] == ["'=1+1", "", 'a, "b"', "'007"]
    assert found["group"] == ["x", "x", "y", "y"]
    assert found["group_"] == ["0", "0", "1", "0"]
    assert found["conflicts"] == ["1", "1", "0", "1"]
    assert found["representative"] == ["true", "false", "true", "false"]
    assert found["canonical_object"] == ["the mine", "Acme", "the mine", "the mine"]


def test_the_threshold_and_json(run):
    rows = run("dedupe pretrained facts.csv --threshold 1 --json -q")
    assert len({row["group_"] for row in rows}) == 3
    assert [rows[0][name] for name in ("id", "score", "note")] == ["1", "0.90", "=1+1"]
    assert "threshold" in run("dedupe pretrained facts.csv --threshold 2", status=1)


def test_other_columns_of_any_type_are_kept(run, tmp_path):
    row = {"subject": "cats", "verb": "eat", "object": "12", "span": [3, 0.5]}
    kept = {"ok": True, "id": 2**62, "p": 0.5, "v": "1.10", "*": "[...] x", "^a.*$": ""}
    row |= kept
    (tmp_path / "rows.json").write_text(json.dumps([row]))
    (found,) = run("dedupe pretrained rows.json --json")
    assert (found["object"], json.loads(found["span"])) == ("12", [3, 0.5])
    assert {name: found[name] for name in kept} == kept
    assert '"\'[...] x",' in run("dedupe pretrained rows.json")

    row |= {"span": ["a", "b"], "day": datetime.date(2020, 3, 4), "kind": "x,y"}
    del row["*"], row["^a.*$"]
    types = {"kind": pl.Categorical, "span": pl.Array(pl.String, 2), "v": pl.Binary}
    pl.DataFrame([row]).cast(types).write_parquet("rows.parquet")
    assert run("dedupe pretrained rows.parquet --json")[0]["v"] == b"1.10".hex()
    (found,) = csv.DictReader(run("dedupe pretrained rows.parquet").splitlines())
    assert (found["day"], found["kind"]) == ("2020-03-04", "x,y")
    assert "'a', 'b'" in found["span"]
    assert found["representative"] == "true"


def test_a_table_with_no_header_gets_one(run, tmp_path):
    (tmp_path / "plain.tsv").write_text("cats\teat\tfish\t3\ndogs\teat\tmeat\t5\n")
    header = run("dedupe pretrained plain.tsv").splitlines()[0].replace('"', "")
    assert header.startswith("subject,verb,object,count,group,")


def test_a_row_with_no_phrase_is_refused_and_not_dropped(run, tmp_path):
    (tmp_path / "facts.csv").write_text(TABLE + "5,,,,0.1,lost,z\n")
    assert "line 7: the subject is missing" in run("dedupe pretrained facts.csv", 1)


def test_compare_adds_to_every_row(run):
    first, second = run("compare pretrained pairs.tsv --json")
    assert (first["key"], first["v2"]) == ("a", "was bought by")
    assert (first["prediction"], first["p_same"]) == ("same", 1)
    assert (second["prediction"], second["decided_by"]) == ("unrelated", "object")
    assert "subject1" in run("compare pretrained facts.csv", status=1)


@pytest.mark.slow
def test_saved_estimators_are_used(run):
    pairs = [line.split("\t")[1:] for line in PAIRS.splitlines()[1:]]
    save_model(PhrasePairClassifier().fit(pairs, ["yes", "no"]), "own.model")
    rows = run("compare own.model pairs.tsv --json")
    assert [row["prediction"] for row in rows] == ["yes", "no"]
    assert rows[0]["p_yes"] > 0.5

    save_model(PhraseDeduplicator(1).fit([pairs[0][:3]]), "strict.model")
    rows = run("dedupe strict.model facts.csv --json")
    assert len({row["group_"] for row in rows}) == 3
    assert run("score strict.model facts.csv") == run("score pretrained facts.csv")


def test_conflicts_stand_side_by_side(run, tmp_path):
    run("dedupe pretrained facts.csv -o out.csv --conflicts conflicts.csv")
    assert pl.read_csv("conflicts.csv").rows() == [
        (0, "Acme", "bought", "the mine", 1, "Acme", "did not buy", "the mine")
    ]
    (found,) = run("compare pretrained conflicts.csv --json")
    assert found["prediction"] == "contradicts"
    (tmp_path / "one.tsv").write_text("subject\tverb\tobject\ncats\teat\tfish\n")
    run("dedupe pretrained one.tsv -o out.csv --conflicts conflicts.csv")
    assert pl.read_csv("conflicts.csv").shape == (0, 8)
    for name, cause in ("out.csv", "one file"), ("facts.csv", "also an input"):
        command = f"dedupe pretrained facts.csv -o out.csv --conflicts {name}"
        assert cause in run(command, status=1)


def test_fit_sends_a_treebank_to_count(run, tmp_path):
    (tmp_path / "de.conllu").write_text("# sent_id = 1\n")
    assert "sktensorcomp count" in run("fit de.conllu -o de.model", status=1)
