"""What each release offered, computed and stored, against today's code."""

import inspect
import io
import json
import pickle
import zipfile
from functools import cache
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import released
import released_0_2
import test_public_api
from numpy.testing import assert_allclose
from sklearn.base import clone

from sktensorcomp import Corpus, SVOVectorizer, load_model

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

STORED = Path(__file__).parent / "stored"
ARCHIVE, ARCHIVE_0_2 = (zipfile.Path(STORED / f"{r}.zip") for r in ("311eef5", "0.2.0"))
EXPECTED, EXPECTED_0_2 = (
    json.loads((each / "outputs.json").read_text()) for each in (ARCHIVE, ARCHIVE_0_2)
)
ADDED_IN_0_2 = [name for name in EXPECTED_0_2 if name not in EXPECTED]


def released_pickle(name):
    return pickle.loads((ARCHIVE / f"{name}.pickle").read_bytes())


@cache
def made_today():
    made = dict(released.objects())
    # Three of these nouns are parallel, so KLNMF's last bit, which varies with the CPU,
    # picks the most dissimilar one. The verbs are trained on the recorded nouns.
    logistic = made["flat-reg"]
    logistic.steps[:2] = released_pickle("flat-reg").steps[:2]
    logistic[2:].fit(logistic[:2].transform(released.TRAINING), released.LABELS)
    return made


def assert_released_outputs(name, model, tolerance):
    assert_outputs(released.outputs(name, model), EXPECTED[name], tolerance)


def assert_outputs(found, recorded, tolerance):
    assert found.keys() == recorded.keys()
    for key, expected in recorded.items():
        if isinstance(expected, str):
            assert found[key] == expected
        else:
            atol = tolerance * np.abs(expected).max()
            assert_allclose(
                np.asarray(found[key], float), expected, 0, atol, err_msg=key
            )


@pytest.mark.parametrize("name", EXPECTED)
def test_a_released_pickle_gives_its_outputs(name):
    model = released_pickle(name)
    assert_released_outputs(name, model, 1e-4 if name == "unfitted" else 1e-5)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_released_program_gives_its_outputs(name):
    assert_released_outputs(name, made_today()[name], 1e-4)


class _NamesOnly(pickle.Unpickler):
    def find_class(self, module, name):
        if module.startswith("sktensorcomp"):
            assert name.partition(".")[0] in import_module(module).__all__, name
            assert "._" not in module, (module, name)
        return super().find_class(module, name)


def assert_public_paths(model):
    return _NamesOnly(io.BytesIO(pickle.dumps(model))).load()


@pytest.mark.parametrize("name", EXPECTED)
def test_a_new_pickle_names_public_paths_only(name):
    old = released_pickle(name)
    for model in (made_today()[name], old):
        assert_released_outputs(name, assert_public_paths(model), 1e-4)


def test_so_does_one_with_a_compressed_core_and_nested_settings(corpus):
    model = SVOVectorizer(corpus, composition="copy_object").set_params(verbs__rank=2)
    copy = assert_public_paths(model.fit())
    assert_allclose(copy.transform(corpus.triples), model.transform(corpus.triples))


@pytest.mark.parametrize(
    "name", ["default", "2013", "2014", "flat-latent", "loaded-2013"]
)
def test_a_released_pickle_can_be_refitted_and_saved(name):
    model = released_pickle(name)
    expected = np.array(EXPECTED[name]["transform"])
    for each in (released.reloaded(model), clone(model).fit(released.TRAINING)):
        assert_allclose(each.transform(released.PHRASES), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("module", "name"),
    [
        ("inspection._neighbours", "most_similar_verbs"),
        ("verbs._tucker_core", "tucker_core"),
        ("storage", "load_model"),
    ],
)
def test_a_function_that_moved_is_found(module, name):
    pickled = f"csktensorcomp.{module}\n{name}\n.".encode()
    assert pickle.loads(pickled) is getattr(import_module("sktensorcomp"), name)


def assert_outputs_of_0_2(name, value):
    outputs = (released if name in EXPECTED else released_0_2).outputs
    assert_outputs(outputs(name, value), EXPECTED_0_2[name], 1e-4)


@pytest.mark.parametrize("name", EXPECTED_0_2)
def test_a_pickle_of_0_2_gives_its_outputs(name):
    data = (ARCHIVE_0_2 / f"{name}.pickle").read_bytes()
    assert_outputs_of_0_2(name, _NamesOnly(io.BytesIO(data)).load())


@pytest.mark.parametrize(
    "file", [f.name for f in ARCHIVE_0_2.iterdir() if f.suffix in (".model", ".corpus")]
)
def test_a_file_of_0_2_gives_its_outputs(file, tmp_path):
    (tmp_path / file).write_bytes((ARCHIVE_0_2 / file).read_bytes())
    name, _, suffix = file.partition(".")
    loaded = (Corpus.load if suffix == "corpus" else load_model)(tmp_path / file)
    if name.startswith("flat-"):  # a file keeps no training triples to score by
        features = loaded.transform(released.PHRASES)
        assert_outputs({"": features}, {"": EXPECTED_0_2[name]["transform"]}, 1e-4)
    else:
        assert_outputs_of_0_2(name, loaded)


@cache
def added_today():
    return dict(released_0_2.objects())


@pytest.mark.parametrize("name", ADDED_IN_0_2)
def test_a_program_for_0_2_gives_its_outputs(name):
    assert_outputs_of_0_2(name, added_today()[name])


def offered(lines):
    """Each name's parameters, or each command's arguments and flags."""
    for line in lines:
        if line.startswith("sktensorcomp "):
            _, command, *words = line.split()
            yield command, words
        else:
            name, _, parameters = line.partition("(")
            function = eval(f"lambda {parameters[:-1]}: None")
            yield name, inspect.signature(function).parameters


def broken_promises(old_lines, new_lines):
    new = dict(offered(new_lines))
    for name, old in offered(old_lines):
        if name not in new or not accepts_old_calls(old, new[name]):
            yield name


def accepts_old_calls(old, new):
    if isinstance(old, list):
        positional = [[word for word in each if word[0] != "-"] for each in (old, new)]
        return set(old) <= set(new) and positional[0] == positional[1]
    by_position = [name for name, p in old.items() if p.kind < p.VAR_POSITIONAL]
    added = [p for name, p in new.items() if name not in old]
    return (
        all(new.get(name) == parameter for name, parameter in old.items())
        and list(new)[: len(by_position)] == by_position
        and all(p.default is not p.empty or p.kind == p.VAR_KEYWORD for p in added)
    )


@pytest.mark.parametrize("release", ["311eef5", "0.2.0"])
def test_every_call_that_a_release_offered_is_still_accepted(release):
    lines = (STORED / f"{release}-api.txt").read_text().splitlines()
    assert list(broken_promises(lines, test_public_api.surface())) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("f(a)", "g(a)"),
        ("f(a, b=1)", "f(a)"),
        ("f(a, b=1)", "f(a, b=2)"),
        ("f(a, b=1)", "f(a, *, b=1)"),
        ("f(a, b=1)", "f(a, c=0, b=1)"),
        ("f(a)", "f(a, *, b)"),
        ("sktensorcomp f a --b", "sktensorcomp f a --c"),
        ("sktensorcomp f a --b", "sktensorcomp f a c --b"),
    ],
)
def test_a_broken_promise_is_noticed(old, new):
    assert list(broken_promises([old], [new])) == ["f"]
    assert list(broken_promises([old], [old])) == []
