"""The rules of docs/contributing.md, read from the source."""

import ast
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import sktensorcomp

ROOT = Path(sktensorcomp.__file__).parent
LAYERS = [
    *("_migrations", "_utils", "io", "core", "reading", "corpus", "base", "text"),
    *("words", "verbs", "graphs", "compose", "datasets", "pairs", "models"),
    *("evaluation", "inspection", "cli"),
]
SOURCES = {
    path.relative_to(ROOT).with_suffix("").parts: ast.parse(path.read_text("utf-8"))
    for path in ROOT.rglob("*.py")
}


def imported_files(file, tree):
    """Yield the package's files that one imports, also in functions and for types."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.level:
            module = (
                *file[: -node.level],
                *filter(None, (node.module or "").split(".")),
            )
            for alias in node.names:
                options = (*module, alias.name), (*module, alias.name, "__init__")
                options += module, (*module, "__init__")
                yield next(each for each in options if each in SOURCES)


def test_folders_import_only_from_earlier_ones():
    assert {file[0] for file in SOURCES if file[1:]} == set(LAYERS)
    upward = [
        (file, other)
        for file, tree in SOURCES.items()
        for other in imported_files(file, tree)
        if file[1:] and other[1:] and LAYERS.index(other[0]) > LAYERS.index(file[0])
    ]
    assert {file for file, _ in upward} == {("_migrations", "verb_models")}


def test_no_files_import_each_other_in_a_circle():
    graph = {file: set(imported_files(file, tree)) for file, tree in SOURCES.items()}
    assert ("core", "__init__") in graph["base", "_steps"]
    TopologicalSorter(graph).prepare()  # which raises CycleError


def test_no_file_uses_a_private_name_of_another_or_of_a_dependency():
    def is_private(name):
        is_api = name in ("_replace", "_asdict", "_fields", "_make", "_exit")
        return name[0] == "_" and not name.endswith("__") and not is_api

    found = []
    for file, tree in SOURCES.items():
        nodes = list(ast.walk(tree))
        own = {getattr(node, "name", None) for node in nodes}
        for node in nodes:
            names = []
            if isinstance(node, ast.Attribute) and node.attr not in own:
                is_own = ast.unparse(node.value) in ("self", "cls", "super()")
                names = [] if is_own else [node.attr]
            elif isinstance(node, ast.ImportFrom) and node.module:
                names = [alias.name for alias in node.names]
                names += [] if node.level else node.module.split(".")
            found += [(file, name) for name in names if is_private(name)]
    assert found == []


@pytest.mark.parametrize("method", ["transform", "score_samples"])
def test_a_phrase_passes_through_few_files(method):
    call, files = getattr(sktensorcomp.SVOVectorizer.pretrained().fit(), method), set()
    call([("a red cat", "was seen by", "Ada")])  # which loads what is loaded once
    sys.setprofile(lambda frame, *_: files.add(Path(frame.f_code.co_filename)))
    try:
        call([("the small zornlet", "was not acquired by", "Google")])
    finally:
        sys.setprofile(None)
    assert 5 < sum(ROOT in file.parents for file in files) <= 15
