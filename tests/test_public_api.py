"""The promised surface, as programs, type checkers and the examples see it."""

import doctest
import inspect
import os
import pkgutil
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
import typer.main

from sktensorcomp.cli import app

MODULES = ["", ".base", ".datasets", ".evaluation", ".inspection"]
SYNTHETIC = r"make_corpus|\b(noun|verb|context)(\d|\{)"
NEED_A_DOWNLOAD = {"TextVectorizer", "fetch_gs2011", "fetch_ks2013", "fetch_ks2014"}
PUBLISHED = [
    "ContextSelector",
    "DistributionalVerbMatrix",
    "KLNMF",
    "LogisticVerbMatrix",
    "PMIWeighter",
    "PhrasePairClassifier",
    "PhraseSimilarity",
    "RoleVectorBuilder",
    "SVOComposer",
    "SVOVectorizer",
    "SVOVectorizer.polajnar_2014",
    "SVOVectorizer.van_de_cruys_2013",
    "TTestWeighter",
    "TuckerCoreBuilder",
    "WhitenedSVD",
    "WordDistiller",
    "most_similar_verbs",
    "top_factor_pairs",
    "tucker_core",
    "datasets.fetch_gs2011",
    "datasets.fetch_ks2013",
    "datasets.fetch_ks2014",
    "evaluation.compare_similarity",
    "evaluation.evaluate_contrasts",
]


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    plain = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    return str(inspect.Signature(plain))


def own_members(cls):
    """A class whose docstring has a list of methods promises only those."""
    listed = inspect.cleandoc(cls.__doc__).partition("Methods\n-------\n")[2]
    listed = listed.partition("\n")[0]
    for name in dir(cls):
        member = getattr(cls, name)
        member = getattr(member, "fget", member)
        origin = getattr(member, "__module__", None) or ""
        # From Python 3.13, a cached_property has its function's module too.
        is_ours = callable(member) and origin.startswith("sktensorcomp")
        is_listed = not listed or name in re.findall(r"\w+", listed)
        if is_ours and is_listed and not name.startswith("_"):
            yield name, member


def surface():
    for suffix in MODULES:
        module = import_module(f"sktensorcomp{suffix}")
        for name in sorted(module.__all__):
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            constructible = callable(value) and name not in ("Corpus", "Phrases")
            yield path + (signature(value) if constructible else "")
            for attribute, member in (
                own_members(value) if inspect.isclass(value) else ()
            ):
                is_property = isinstance(getattr(value, attribute), property)
                yield f"{path}.{attribute}{'' if is_property else signature(member)}"
    for name, command in sorted(typer.main.get_command(app).commands.items()):
        flags = [flag for parameter in command.params for flag in parameter.opts]
        yield " ".join(["sktensorcomp", name, *flags])


def test_the_public_surface_is_the_pinned_one():
    pinned = Path(__file__).with_name("public_api.txt").read_text().splitlines()
    assert list(surface()) == pinned


@pytest.mark.slow
def test_importing_the_default_model_loads_no_compiler_or_extra():
    code = "import sys; from sktensorcomp import SVOVectorizer; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "sklearn" in loaded
    assert not {"numba", "matplotlib", "spacy", "dask", "simplemma"} & set(loaded)


def public_objects():
    for suffix in MODULES:
        module = import_module(f"sktensorcomp{suffix}")
        for name in module.__all__:
            yield pytest.param(getattr(module, name), id=name)


def doctests(value):
    return doctest.DocTestFinder().find(value, "example", module=False)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("value", list(public_objects()))
def test_the_examples_run(value):
    """Public objects claim their public module, so pytest's own search misses them."""
    assert len(value.__doc__) > 20
    runner = doctest.DocTestRunner(
        optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    )
    for test in doctests(value):
        runner.run(test)
    assert runner.failures == 0


@pytest.mark.parametrize("value", list(public_objects()))
def test_each_object_has_an_example_in_real_words(value):
    name = getattr(value, "__name__", None)
    examples = doctest.DocTestParser().get_examples(value.__doc__)
    assert examples
    is_skipped = any(example.options.get(doctest.SKIP) for example in examples)
    assert is_skipped == (name in NEED_A_DOWNLOAD)
    if name != "make_corpus":
        for example in (e for test in doctests(value) for e in test.examples):
            assert not re.search(SYNTHETIC, example.source + example.want)


@pytest.mark.parametrize("path", PUBLISHED)
def test_published_work_is_cited(path):
    docstring = inspect.cleandoc(pkgutil.resolve_name(f"sktensorcomp.{path}").__doc__)
    references = docstring.partition("References\n----------\n")[2].split("\n\n")[0]
    for entry in references.split("\n- "):
        # authors, year. *Title.* Venue.
        assert re.fullmatch(r".+, \d{4}\. \*.+\.\* .+\.", " ".join(entry.split()))


@pytest.mark.slow
def test_type_checkers_see_the_classes(tmp_path):
    pytest.importorskip("mypy", reason="mypy is in the dev extra")
    code = "import sktensorcomp; reveal_type(sktensorcomp.KLNMF)"
    options = "--follow-imports=silent", "--no-site-packages"
    command = [sys.executable, "-m", "mypy", *options, "-c", code]
    environment = os.environ | {"MYPYPATH": str(Path(__file__).parents[1])}
    found = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
    assert "n_components: int" in found
