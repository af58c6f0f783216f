"""What a release computed and pickled, against today's code."""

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
from numpy.testing import assert_allclose
from sklearn.base import clone

from sktensorcomp import SVOVectorizer

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ARCHIVE = zipfile.Path(Path(__file__).parent / "stored" / "311eef5.zip")
EXPECTED = json.loads((ARCHIVE / "outputs.json").read_text())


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
    found = released.outputs(name, model)
    assert found.keys() == EXPECTED[name].keys()
    for key, expected in EXPECTED[name].items():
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
