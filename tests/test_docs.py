"""The manual's examples run, and its links and repeated figures hold."""

import doctest
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import sktensorcomp as stc
from sktensorcomp import datasets

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks_of(page, language):
    return re.findall(f"```{language}\n(.*?)```", text_of(page), flags=re.DOTALL)


def run(page, blocks=slice(None)):
    exec("\n".join(blocks_of(page, "python")[blocks]), namespace := {})
    return namespace


def assert_shows_real_output(page):
    code = "\n".join(blocks_of(page, "pycon"))
    test = doctest.DocTestParser().get_doctest(code, {}, page, None, 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert attempted > 3
    assert failed == 0


@pytest.fixture
def small_wikipedia(monkeypatch, tmp_path):
    """A folder to work in, and a cut for the examples that would fit all the counts."""
    corpus = datasets.load_wikipedia().limit(nouns=1_000, verbs=20, contexts=300)
    monkeypatch.setattr(datasets, "load_wikipedia", lambda: corpus)
    monkeypatch.chdir(tmp_path)
    return corpus


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        *(f"docs/{n}.md" for n in ("reading", "facts", "plausibility", "adapting")),
    ],
)
def test_a_page_shows_real_output(page):
    assert_shows_real_output(page)


@pytest.mark.slow
def test_a_row_of_each_paper(shared_data, monkeypatch):
    monkeypatch.setenv("SKTENSORCOMP_DATA", str(shared_data / "judgements"))
    assert_shows_real_output("docs/papers.md")


@pytest.mark.slow
# joblib replaces a worker that has grown, and hangs if its warning is an error.
@pytest.mark.filterwarnings("error::UserWarning", "ignore:A worker stopped")
def test_the_readme_runs(small_wikipedia):
    companies = "Google", "the old firm", "IBM", "a bank", "Acme Corp."
    verbs = {"was acquired by": 1, "has bought": 1, "sued": 0, "didn't pay": 0}
    rows = [(s, v, "a rival", label) for s in companies for v, label in verbs.items()]
    columns = ["subject", "verb", "object", "label"]
    pl.DataFrame(rows, columns, orient="row").write_csv("tuples.csv")
    write_german_treebank()

    found = run("README.md")
    assert found["search"].best_score_ == 1
    assert found["groups"].tolist() == [0, 0]
    assert len(found["pipeline"].get_feature_names_out()) == 50 * 50 + 50
    with pytest.raises(ValueError, match="one SVOComposer's features"):
        stc.save_model(found["pipeline"], "union.model")


def write_german_treebank():
    clauses = "Katze jagen Maus", "Hund jagen Katze", "Maus fressen Käse"
    roles = ("NOUN", 2, "nsubj"), ("VERB", 0, "root"), ("NOUN", 2, "obj")
    with open("german.conllu", "w", encoding="utf-8") as file:
        for clause in clauses:
            for i, word in enumerate(clause.split()):
                tag, head, label = roles[i]
                fields = i + 1, word, word, tag, "_", "_", head, label, "_", "_"
                print(*fields, sep="\t", file=file)
            print(file=file)


def test_german_with_and_without_its_function_words(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    write_german_treebank()
    found = {"SVOVectorizer": stc.SVOVectorizer}
    found["corpus"] = stc.count_corpus("german.conllu")
    exec(blocks_of("docs/reading.md", "python")[0], found)
    rows = [
        ("Katze", "jagt", "Maus"),
        ("Katze", "jagt", "keine Maus"),
        ("Katze", "jagt nicht", "Maus"),
        ("die Katze", "hat gejagt", "die Maus"),
        ("die Maus", "wurde gejagt von", "der Katze"),
    ]
    model = stc.PhraseDeduplicator(featurizer=found["german"]).fit(rows)
    assert model.labels_.tolist() == [0, 1, 1, 0, 0]
    assert model.conflicts_.tolist() == [[0, 1]]
    model.set_params(featurizer__function_words=None).fit(rows)
    assert len(set(model.labels_[:3])) == 3


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*unknown word")
def test_the_guide_runs(small_wikipedia):
    words = small_wikipedia.triples.head(80).drop("count").to_numpy().reshape(40, 6)
    rows = (",".join([*pair, str(i % 7)]) for i, pair in enumerate(words))
    Path("ratings.csv").write_text("\n".join(rows))
    found = run("docs/guide.md")
    assert found["features"].shape == (2, 1423)
    assert np.isfinite(found["search"].cv_results_["mean_test_score"]).sum() == 4


@pytest.mark.slow
@pytest.mark.filterwarnings("error::UserWarning")
def test_the_page_on_extending_runs():
    assert run("docs/extending.md")["model"].transform([("team", "win", "game")]).any()


@pytest.mark.slow
def test_parsed_documents_go_through_a_union_with_tfidf():
    pytest.importorskip("en_core_web_sm", reason="needs spaCy's English model")
    found = run("docs/text.md", slice(1, None))
    union = found["union"]
    assert "athlete" in union.named_transformers["tfidfvectorizer"].vocabulary_
    parsed, raw = (union.transform(found[name]) for name in ("documents", "texts"))
    assert abs(parsed - raw).max() < 1e-6


def test_the_evaluation_page_runs():
    assert run("docs/evaluation.md")["result"].score == 1


def table_rows(page):
    lines = (line for line in text_of(page).splitlines() if line.startswith("|"))
    rows = ([cell.strip(" *") for cell in line.split("|")[1:-1]] for line in lines)
    return [row for row in rows if not row[0].startswith("---")]


def test_the_readmes_table_repeats_the_results():
    models, *results = table_rows("docs/results.md")
    header, *rows = table_rows("README.md")[:5]
    for model, *figures in rows:
        column = models.index(model)
        for name, figure in zip(header[1:], figures, strict=True):
            result = next(row for row in results if row[0].startswith(name))
            assert figure == result[column]
    column = models.index("all-mpnet-base-v2")
    same, reverse = (row[column] for row in results if row[0].endswith("fact, cosine"))
    assert float(same) < float(reverse)
    readme = " ".join(text_of("README.md").split())
    assert f"{same} for the same fact and {reverse} for" in readme


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", text_of(target), flags=re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles]
            assert anchor in map(str.lower, anchors), (path, anchor)
