"""In a forked process, each call works or is refused. None hangs."""

import json
import subprocess
import sys

import pytest

SCRIPT = r"""
import json, multiprocessing, sys
import polars as pl
import sktensorcomp as stc

def in_a_fork(call):
    def run():
        try:
            call()
        except RuntimeError as error:
            sys.exit(3 if "'spawn') or 'forkserver'" in str(error) else 1)

    child = multiprocessing.get_context("fork").Process(target=run)
    child.start()
    child.join(90)
    outcome = {0: "works", 3: "refused", None: "hangs"}.get(child.exitcode, "fails")
    child.kill()
    return outcome

words = "1 a a NOUN _ _ 2 nsubj", "2 b b VERB _ _ 0 root", "3 c c NOUN _ _ 2 obj"
with open("a.conllu", "w") as file:
    for line in words:
        print(*line.split(), "_", "_", sep="\t", file=file)
rows = [("cat", "eat", "mouse"), ("owl", "see", "cat"), ("owl", "eat", "mouse")]
with open("a.csv", "w") as file:
    file.writelines(" ".join(row) + "\n" for row in rows)
corpus = stc.count_corpus("a.conllu", n_jobs=2)
extract = lambda: stc.extract_triples("a.conllu")
found = {"before polars has run": in_a_fork(lambda: (extract(), corpus.pairs))}
frame = pl.read_csv("a.csv", has_header=False, separator=" ")

corpus = stc.Corpus.from_tables(triples="a.csv")
model = stc.SVOVectorizer(corpus, memory=False).fit()
stc.save_model(model, "a.model")
corpus.save("a.corpus")
model.transform(rows), stc.count_corpus("a.conllu")  # so no child loads a kernel
calls = {
    "transform a list": lambda: model.transform(rows),
    "transform a frame": lambda: model.transform(frame),
    "describe": lambda: stc.describe_phrases(model, rows),
    "fit": lambda: model.set_params(n_jobs=2, random_state=1).fit(),
    "load": lambda: (stc.load_model("a.model"), stc.Corpus.load("a.corpus").triples),
    "corpus of a list": lambda: stc.Corpus.from_tables(triples=rows),
    "count": lambda: stc.count_corpus("a.conllu"),
    "count with workers": lambda: stc.count_corpus("a.conllu", n_jobs=2),
    "extract": extract,
    "extract phrases": lambda: stc.extract_phrases("a.conllu"),
    "tables": lambda: stc.Corpus.from_tables(triples="a.csv"),
    "pairs": lambda: corpus.pairs,
}
print(json.dumps(found | {name: in_a_fork(call) for name, call in calls.items()}))
"""
REFUSED = {"extract", "extract phrases", "tables", "pairs"}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="forking is safe only on Linux")
def test_a_forked_child_works_or_is_refused(tmp_path):
    command = [sys.executable, "-c", SCRIPT]
    output = subprocess.check_output(command, cwd=tmp_path, timeout=600)
    found = json.loads(output)
    assert found == dict.fromkeys(found, "works") | dict.fromkeys(REFUSED, "refused")
