import csv
import io
import json
import socket
import subprocess
import sys
from dataclasses import asdict
from unittest.mock import Mock

import numpy as np
import pytest
from joblib.externals.loky.process_executor import TerminatedWorkerError
from numpy.testing import assert_allclose, assert_array_equal

from sktensorcomp import (
    Corpus,
    PhraseSimilarity,
    SVOVectorizer,
    complete_phrase,
    load_model,
    most_similar_verbs,
    save_model,
)
from sktensorcomp.cli import main
from sktensorcomp.datasets import load_judgements, make_corpus
from sktensorcomp.evaluation import evaluate_plausibility, evaluate_similarity

TRIPLES = [
    ("athlete", "run", "race"),
    ("athlete", "win", "race"),
    ("user", "run", "command"),
    ("user", "execute", "command"),
    ("man", "damage", "car"),
    ("car", "damage", "man"),
]
CONLLU = "".join(
    f"1 {s} {s} NOUN _ _ 2 nsubj _ _\n2 {v} {v} VERB _ _ 0 root _ _\n"
    f"3 {o} {o} NOUN _ _ 2 obj _ _\n\n".replace(" ", "\t")
    for s, v, o in TRIPLES
)
PHRASES = [(f"noun{i}", f"verb{i}", f"noun{i + 1}") for i in range(8)]


@pytest.fixture(scope="module")
def fitted():
    return SVOVectorizer.van_de_cruys_2013(make_corpus(), 4).fit()


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, fitted):
    monkeypatch.chdir(tmp_path)
    save_model(fitted, "toy.model")
    (tmp_path / "text.conllu").write_text(CONLLU)
    (tmp_path / "phrases.csv").write_text("\n".join(map("\t".join, PHRASES)))
    (tmp_path / "ratings.txt").write_text(
        "".join(f"{' '.join(PHRASES[0] + p)} {i}\n" for i, p in enumerate(PHRASES))
    )
    return tmp_path


@pytest.fixture
def run(capsys):
    def run(command, status=0):
        with pytest.raises(SystemExit) as ended:
            main(command.split())
        assert ended.value.code == status
        return capsys.readouterr()

    return run


def test_help_loads_no_numeric_library():
    command = [sys.executable, "-X", "importtime", "-m", "sktensorcomp", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "evaluate" in done.stdout
    assert "typer" in imported
    assert not imported & {"numpy", "polars", "scipy", "sklearn", "numba"}


@pytest.mark.parametrize("model", ["2013", "2014"])
@pytest.mark.slow
def test_from_text_to_neighbours(run, model):
    out, err = run("count text.conllu -o text.corpus --json")
    assert json.loads(out)["triples"] == len(TRIPLES)
    assert "Reading" in err
    out, _ = run(f"fit text.corpus -o m --model {model} --n-components 3 --json")
    assert json.loads(out)["features"] == load_model("m").transform(TRIPLES).shape[1]
    out, _ = run("similar m athlete run race")
    assert sorted(out.split()[1::2]) == ["damage", "execute", "win"]


def test_count_options(run, files):
    (files / "text.conllu").write_text(CONLLU + "broken\n")
    (files / "stop.txt").write_text("Run\nwin\n")
    assert "is --on-error" in run("count text.conllu -o c -q", status=1).err
    options = "--on-error skip --stop-words stop.txt --verbs 2 --keep win --window 0"
    _, err = run(f"count text.conllu -o c -q {options}")
    assert err.startswith("warning: Skipped 1 sentence")
    table = Corpus.load("c").contexts
    assert sorted(table.verbs) == ["damage", "run", "win"]
    assert not {"run", "win"} & set(table.columns)


def test_count_wide(run, files):
    (files / "text.conllu").write_text(CONLLU.replace("\tNOUN\t", "\tPROPN\t"))
    run("count text.conllu -o c -q --wide")
    assert "Athlete" in Corpus.load("c").triples["subject"]


def test_fit_on_a_table_is_the_librarys_fit(run, corpus):
    corpus.triples.write_csv("triples.csv")
    assert run("fit triples.csv -o m -q --nouns 50 --composition add").err == ""
    limited = Corpus.from_tables(triples="triples.csv").limit(nouns=50)
    expected = SVOVectorizer(limited, composition="add").fit()
    phrases = limited.triples.head()
    assert_allclose(load_model("m").transform(phrases), expected.transform(phrases))


@pytest.mark.slow
def test_scheduler_does_the_work(run, corpus):
    distributed = pytest.importorskip("distributed")
    corpus.save("toy.corpus")
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
    ) as cluster:
        for command, read in [
            ("count text.conllu", lambda path: Corpus.load(path).triples.rows()),
            (
                "fit toy.corpus --model 2014 --n-components 4",
                lambda path: load_model(path).transform(PHRASES),
            ),
        ]:
            n_tasks = cluster.scheduler.n_tasks
            run(f"{command} -q -o there --scheduler {cluster.scheduler_address}")
            assert cluster.scheduler.n_tasks > n_tasks
            run(f"{command} -q -o here")
            assert_array_equal(read("there"), read("here"))


def test_a_scheduler_that_is_down(run, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("sktensorcomp.cli._common._CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        _, err = run(f"count text.conllu -o c --scheduler {address}", status=1)
    assert address in err
    assert err.count("\n") == 1


def test_similar(run, fitted):
    found = json.loads(run("similar toy.model Noun0 verb0 noun1 -k 3 --json").out)
    verbs, scores = zip(*most_similar_verbs(fitted, PHRASES[0], 3), strict=True)
    assert tuple(row["verb"] for row in found) == verbs
    assert [row["score"] for row in found] == pytest.approx(scores)


def test_every_format_of_embed_holds_the_features(run, fitted, files, monkeypatch):
    monkeypatch.setattr("sktensorcomp._utils._arrays._VALUES_PER_BATCH", 50)
    expected = fitted.transform(PHRASES)
    text = run("embed toy.model phrases.csv").out
    header, *rows = csv.reader(io.StringIO(text))
    assert header == ["subject", "verb", "object", *fitted.get_feature_names_out()]
    assert [tuple(row[:3]) for row in rows] == PHRASES
    assert_allclose(np.float32([row[3:] for row in rows]), expected, atol=1e-7)
    lines = run("embed toy.model phrases.csv --json").out.splitlines()
    assert_allclose([json.loads(x)["features"] for x in lines], expected, atol=1e-7)
    run("embed toy.model phrases.csv -o f.npy")
    assert_allclose(np.load("f.npy"), expected, atol=1e-7)
    run("embed toy.model phrases.csv -o f.csv")
    assert (files / "f.csv").read_text("utf-8-sig") == text


def test_words_stay_text(run, files):
    words = ["=1+1", "@a", "007", "true", "[bold]x", "a\x1b[2j", 'a";=b']
    (files / "odd.tsv").write_text("".join(f"a\t{word}\tb\n" for word in words))
    varied = (f"a\t{word}\tb{number}\n" for number, word in enumerate(words))
    (files / "varied.tsv").write_text("".join(varied))
    run("fit varied.tsv -o m -q")
    out, _ = run("similar m true")
    assert {"[bold]x", r"a\x1b[2j"} <= set(out.split())
    (files / "plain.tsv").write_text("a\tsee\tb\nb\thear\ta\n")
    run("fit plain.tsv -o mean.model --no-subwords -q")
    out, err = run("embed mean.model odd.tsv -q")
    assert [row[1] for row in csv.reader(io.StringIO(out))][1:] == [
        *("'=1+1", "'@a", "'007", "'true", "'[bold]x", r"a\x1b[2j", 'a";=b')
    ]
    assert err.count("\n") == 1
    assert r"'a\x1b'" in err
    lines = run("embed m odd.tsv --json").out.splitlines()
    assert [json.loads(line)["verb"] for line in lines] == words


def test_what_a_spreadsheet_would_convert_is_marked_as_text(run, files):
    converted = [
        *("jan-5", "sept2", "MARCH1", "mar 3", "Oct/4", "may-2020", "dec.1", "okt-4"),
        *("june 3rd", "July 4, 1776", "Monday, March 2", "feb 3 5:30 pm", "März 1"),
        *("e5", "E-10", "R5", "US$5", "eur 1,000", "TRUE", "wahr", "1e5", "-", "$1"),
    ]
    others = ["may", "march", "mayor2", "market 3", "mp3", "e", "mar 3 times", "élan"]
    rows = (f"noun0\tverb0\t{word}\n" for word in converted + others)
    (files / "odd.tsv").write_text("".join(rows), "utf-8")
    _, *rows = csv.reader(io.StringIO(run("score toy.model odd.tsv").out))
    assert [row[2] for row in rows] == [f"'{word}" for word in converted] + others


def test_no_output_holds_what_a_terminal_would_obey(run, files):
    word = "é\x1b\x9b\u2028z"
    (files / "odd.tsv").write_text(f"noun0\tverb0\t{word}\n", "utf-8")
    assert r"é\x1b\x9b\u2028z" in run("score toy.model odd.tsv").out
    line = run("score toy.model odd.tsv --json").out.removesuffix("\n")
    assert line.isprintable()
    assert json.loads(line)["object"] == word
    assert r"a\x1b[2J.model" in run("similar a\x1b[2J.model run", status=1).err


@pytest.mark.parametrize("name", ["n_components.model", "header=True"])
def test_a_files_name_is_shown_as_it_is(run, files, name):
    for _ in ("missing", "damaged"):
        assert name in run(f"similar {name} run", status=1).err
        (files / name).write_text("not a model")


@pytest.mark.parametrize("backend", ["loky", "dask"])
def test_a_killed_worker_gets_one_line(run, backend, monkeypatch):
    error = TerminatedWorkerError("A worker was terminated.\n\nDetails follow.")
    if backend == "dask":
        error = pytest.importorskip("distributed").KilledWorker("task", Mock(), 3)
    monkeypatch.setattr("sktensorcomp.text.count_corpus", Mock(side_effect=error))
    (line,) = run("count text.conllu -o c", status=1).err.splitlines()
    assert line.startswith("error: A worker process was killed")


def test_an_interrupted_run_keeps_the_old_output(run, files, monkeypatch):
    def interrupt(*args):
        raise KeyboardInterrupt

    (files / "f.csv").write_text("old")
    before = set(files.iterdir())
    monkeypatch.setattr("os.fsync", interrupt)
    run("embed toy.model phrases.csv -o f.csv", status=130)
    assert (files / "f.csv").read_text() == "old"
    assert set(files.iterdir()) == before


@pytest.mark.parametrize("bare", [False, True])
def test_evaluate(run, fitted, bare):
    ratings = load_judgements("ratings.txt")
    model = PhraseSimilarity(fitted, contextualize_landmark=not bare).fit(ratings.data)
    expected = evaluate_similarity(model, ratings.data, ratings.target)
    command = "evaluate toy.model ratings.txt" + bare * " --bare-landmark"
    assert run(command).out == f"{expected}\n"
    compared = json.loads(run(f"{command} --against toy.model --json").out)
    assert compared["a"] == json.loads(json.dumps(asdict(expected)))
    assert compared["p_value"] == 1


def test_evaluate_finds_a_published_set_and_writes_nan_as_null(run, files):
    (files / "KS2014.txt").write_text("a b c d e f 1\ng h i j k l 2\n")
    (files / "plain.tsv").write_text("cat\tsee\towl\nowl\thear\tcat\n")
    run("fit plain.tsv -o mean.model --no-subwords -q")
    result = json.loads(run("evaluate mean.model KS2014 --data-home . --json").out)
    assert (result["rho"], result["coverage"]) == (None, 0)


def test_the_pretrained_model_is_named_and_not_a_file(run, files, fitted):
    phrases = [("the young chef", "has cut", "onions"), ("Ada", "lives in", "London")]
    (files / "real.csv").write_text("\n".join(map("\t".join, phrases)))
    model = SVOVectorizer.pretrained().fit()
    run("embed pretrained real.csv -o features.npy")
    assert_allclose(np.load("features.npy"), model.transform(phrases), atol=1e-6)
    first = json.loads(run("score Pretrained real.csv --json").out.splitlines()[0])
    assert first["plausibility"] == pytest.approx(model.score_samples(phrases)[0], 1e-3)
    (best,) = json.loads(run("complete pretrained chef cut ? -k 1 --json").out)
    assert best["word"] == complete_phrase(model, "chef cut ?")[0][0]

    save_model(fitted, "pretrained")
    assert run("similar pretrained verb0").out == run("similar toy.model verb0").out


def test_demo(run, monkeypatch):
    corpus = Corpus.from_tables(triples=TRIPLES)
    monkeypatch.setattr("sktensorcomp.datasets.load_wikipedia", lambda: corpus)
    out, err = run("demo --n-components 4")
    pretrained, paper = out.split("The 2013 model, fitted now\n\n")
    assert pretrained.startswith("SVOVectorizer()\n")
    assert "tumor" in pretrained
    assert paper.startswith("athlete run race\n  nearest verbs: win")
    assert "100%" in err
    results = json.loads(run("demo --n-components 4 --json").out)
    assert results[1]["nearest_verbs"][0]["verb"] == "execute"
    assert [len(result["factor_pairs"]) for result in results] == [3] * 4


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("nonsense", 2, "No such command"),
        ("count text.conllu", 2, "--output"),
        ("fit -o m --model 1999", 2, "'2013'"),
        ("similar toy.model verb0 -k 0", 2, "-k"),
        ("count ratings.txt -o c -q", 1, "nlp= is --nlp"),
        ("count none.conllu -o c", 1, "none.conllu"),
        ("count text.conllu -o text.conllu", 1, "also an input"),
        ("count *.conllu -o text.conllu", 1, "also an input"),
        ("count text.conllu -o no/c", 1, "does not exist"),
        ("fit -o .", 1, "is a folder"),
        ("fit -o m --n-components 5", 1, "--n-components needs --model"),
        ("fit -o m --composition sum", 1, "must be one of"),
        ("fit toy.model -o m", 1, "holds a model, not a corpus"),
        ("fit ratings.txt -o m", 1, "expected subject, verb, object"),
        ("similar none.model verb0", 1, "none.model"),
        ("similar phrases.csv verb0", 1, "not a sktensorcomp model"),
        ("similar toy.model a b", 1, "got 2 words"),
        ("embed toy.model phrases.csv -o f.xlsx", 1, "must end in"),
        ("evaluate toy.model phrases.csv", 1, "expected subject1"),
    ],
)
def test_a_mistake_gets_one_line(run, command, status, message):
    out, err = run(command, status)
    assert (out, err.count("\n")) == ("", 1)
    assert err.startswith("error: ")
    assert message in err


@pytest.mark.parametrize("command", ["embed", "score"])
@pytest.mark.parametrize(
    ("header", "options"),
    [
        ("Tail,Relation,Head,weight", ""),
        ("a,b,c,d", "--columns c,b,a"),
        ("a,b,c,d", "--columns subject=c,verb=1,object=A"),
        ("a,b,c,d", "--header --columns object,verb,subject"),
        ("", "--no-header --columns 2,1,0"),
    ],
)
def test_columns_and_header(run, files, command, header, options):
    rows = (f"{o},{v},{s},heavy" for s, v, o in PHRASES)
    (files / "other.csv").write_text("\n".join([header, *rows]))
    expected = run(f"{command} toy.model phrases.csv").out
    assert run(f"{command} toy.model other.csv {options}").out == expected


@pytest.mark.parametrize(
    ("data", "advice", "options"),
    [
        (b"drug,effect,disease\nCurie,born in,Paris", "is --header", "--header"),
        (b"Curie,born in,Paris", "or --no-header", "--no-header"),
        (b"1,Curie,born in,Paris,0.9", "is --columns", "--columns 1,2,3"),
        (
            "Curie\tborn in\tParis".encode("utf-16"),
            "is --encoding",
            "--encoding utf-16",
        ),
    ],
)
def test_a_refusal_names_the_option_that_settles_it(run, files, data, advice, options):
    (files / "t.csv").write_bytes(data)
    assert advice in run("score toy.model t.csv", status=1).err
    (row,) = run(f"score toy.model t.csv {options}").out.splitlines()[1:]
    assert row.startswith('"Curie","born in","Paris",')


def test_an_input_under_another_name_is_not_overwritten(run, files):
    # A hard link is one file with two names, as on a disk that ignores letter case.
    (files / "other.csv").hardlink_to(files / "phrases.csv")
    assert "also an input" in run("score toy.model phrases.csv -o other.csv", 1).err


def test_a_closed_standard_output_gets_one_line(run, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", None)
        err = run("embed toy.model phrases.csv", status=1).err
    assert err == "error: Standard output is closed. Give a file with --output.\n"


def test_counts_and_ratings_by_name(run, files):
    (files / "t.csv").write_text("subject,verb,object,weight\ndog,bite,man,1250")
    err = run("merge t.csv -o c", status=1).err
    assert all(part in err for part in ("'weight'", "--columns", "count="))
    for option, count in ("count=weight", 1250), ("count=", 1):
        run(f"merge t.csv -o c --columns {option}")
        assert Corpus.load("c").triples.rows() == [("dog", "bite", "man", count)]
    expected = run("evaluate toy.model ratings.txt").out
    (files / "r.txt").write_text(
        f"a b c d e f g\n{(files / 'ratings.txt').read_text()}"
    )
    assert run("evaluate toy.model r.txt --header").out == expected


def test_score_writes_the_librarys_plausibilities(run, files, fitted):
    expected = fitted.score_samples(PHRASES)
    header, *rows = csv.reader(io.StringIO(run("score toy.model phrases.csv").out))
    assert header == ["subject", "verb", "object", "plausibility"]
    assert [tuple(row[:3]) for row in rows] == PHRASES
    assert_allclose([float(row[3]) for row in rows], expected, atol=1e-4)
    assert json.loads(run("score toy.model phrases.csv -o s.jsonl --json").out) == {
        "output": "s.jsonl",
        "phrases": len(PHRASES),
    }
    lines = (files / "s.jsonl").read_text().splitlines()
    assert_allclose([json.loads(x)["plausibility"] for x in lines], expected, atol=1e-4)


def test_score_keeps_words_text_and_refuses_a_wrong_output(run, files):
    (files / "odd.csv").write_text("=1+1 verb0 <absent>\n")
    run("score toy.model odd.csv -o s.csv")
    row = (files / "s.csv").read_text("utf-8-sig").splitlines()[1]
    assert row.startswith(""""'=1+1","verb0","'<absent>",""")
    assert ".csv, .jsonl" in run("score toy.model odd.csv -o s.npy", status=1).err
    assert "also an input" in run("score toy.model odd.csv -o odd.csv", status=1).err


def test_complete(run, files, fitted):
    found = json.loads(run("complete toy.model noun0 verb0 ? -k 3 --json").out)
    expected = complete_phrase(fitted, "noun0 verb0 ?", 3)
    assert [(each["word"], each["score"]) for each in found] == expected
    (files / "some.txt").write_text("noun2\n\n the noun1 \n")
    out, _ = run("complete toy.model noun0 verb0 ? --candidates some.txt")
    assert [line[8:] for line in out.splitlines()] == ["the noun1", "noun2"]
    assert "Quote the '?'" in run("complete toy.model noun0 verb0 a", status=1).err
    (files / "some.txt").write_text("noun2", "utf-16")
    command = "complete toy.model noun0 verb0 ? --candidates some.txt"
    assert "is --encoding" in run(command, status=1).err
    assert run(f"{command} --encoding utf-16").out.split()[1:] == ["noun2"]
    (files / "some.txt").write_text("\n")
    assert "is empty" in run("complete toy.model ? a b --candidates some.txt", 1).err


def test_merge(run, corpus):
    corpus.save("general")
    assert "once for each" in run("merge general phrases.csv -o m -w 5", status=1).err
    run("merge general phrases.csv -o m -w 1 -w 20")
    domain = Corpus.from_tables(triples=PHRASES)
    assert Corpus.load("m").triples.equals(
        corpus.merge(domain, weights=[1, 20]).triples
    )


def test_merge_counts_the_heads_of_written_tuples(run, files, corpus):
    corpus.save("general")
    rows = "the song,was written by,an old poet,2", "no poet,writes,a law,5"
    (files / "tuples.csv").write_text("\n".join(["subject,verb,object,count", *rows]))
    for option in ("", "--heads"):
        assert run(f"merge general tuples.csv -o m {option}").err == ""
        triples = Corpus.load("m").triples
        assert triples.filter(subject="poet").rows() == [("poet", "write", "song", 2)]
        assert len(triples) == len(corpus.triples) + (1 if option else 2)
    run("merge general tuples.csv -o m --language none")
    assert "was written by" in Corpus.load("m").triples["verb"]

    (files / "drugs.tsv").write_text("mefloquine\ttreats\tmalaria\n")
    run("merge general drugs.tsv -o m --heads")
    assert ("mefloquine", "treat", "malaria", 1) in Corpus.load("m").triples.rows()


def test_a_fitted_model_tells_unknown_words_apart(run, files, corpus):
    corpus.save("general")
    (files / "new.tsv").write_text("metformin\tverb0\tnoun1\nPutin\tverb0\tnoun1\n")
    run("fit general -o m -q")
    assert run("embed m new.tsv -o f.npy -q").err == ""
    first, second = np.load("f.npy")
    assert first @ second < 0.99


def test_evaluate_other_kinds(run, files, fitted):
    labels = [i % 2 for i in range(len(PHRASES))]
    rows = (f"{y} {' '.join(p)}\n" for y, p in zip(labels, PHRASES, strict=True))
    (files / "labels.txt").write_text("".join(rows))
    command = "evaluate toy.model labels.txt --kind labelled-phrases"
    expected = evaluate_plausibility(fitted, PHRASES, labels)
    assert run(command).out == f"{expected!r}\n"
    assert "only for rated pairs" in run(f"{command} --bare-landmark", status=1).err
    (files / "four.txt").write_text(" ".join(3 * PHRASES[0] + PHRASES[5]))
    out, _ = run("evaluate toy.model four.txt --kind contrasts --json")
    assert json.loads(out)["score"] == 1
