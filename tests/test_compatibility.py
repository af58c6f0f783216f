"""What users stored with each release, against today's code."""

import io
import json
import pickle
import zipfile
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import released
import released_0_2
import released_0_3
from numpy.testing import assert_allclose
from sklearn.base import clone

from sktensorcomp import Corpus, SVOVectorizer, load_model

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

STORED = Path(__file__).parent / "stored"
ARCHIVES = [zipfile.Path(STORED / f"{r}.zip") for r in ("311eef5", "0.2.0", "0.3.0")]
ARCHIVE, ARCHIVE_0_2, ARCHIVE_0_3 = ARCHIVES
EXPECTED, EXPECTED_0_2, EXPECTED_0_3 = (
    json.loads((each / "outputs.json").read_text()) for each in ARCHIVES
)


def released_pickle(name):
    return pickle.loads((ARCHIVE / f"{name}.pickle").read_bytes())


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


class _NamesOnly(pickle.Unpickler):
    def find_class(self, module, name):
        if module.startswith("sktensorcomp"):
            assert name.partition(".")[0] in import_module(module).__all__, name
            assert "._" not in module, (module, name)
        return super().find_class(module, name)


def assert_public_paths(model):
    return _NamesOnly(io.BytesIO(pickle.dumps(model))).load()


@pytest.mark.parametrize("name", EXPECTED)
def test_a_released_pickle_can_be_pickled_again(name):
    assert_released_outputs(name, assert_public_paths(released_pickle(name)), 1e-4)


@pytest.mark.parametrize("recipes", [released, released_0_2, released_0_3])
def test_a_new_pickle_names_public_paths_only(recipes):
    for name, value in recipes.objects():
        found = recipes.outputs(name, assert_public_paths(value))
        assert_outputs(found, recipes.outputs(name, value), 1e-5)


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
    saved, refitted = released.reloaded(model), clone(model).fit(released.TRAINING)
    assert_allclose(saved.transform(released.PHRASES), expected, atol=1e-4)
    if name == "default":  # which then learns today's default
        expected = SVOVectorizer(released.CORPUS).fit_transform(released.PHRASES)
    assert refitted.transform(released.PHRASES).shape == expected.shape


@pytest.mark.parametrize("line", (STORED / "311eef5.names").read_text().splitlines())
def test_every_name_that_a_released_pickle_may_hold_is_found(line):
    """That release pickled its public names by the modules that defined them."""
    module, *names = line.split()
    for name in names:
        found = pickle.loads(f"csktensorcomp.{module}\n{name}\n.".encode())
        assert assert_public_paths(found).__name__ == name


DENIAL, RELATION = 1, 5  # rows of released_0_2.PHRASES that the release got wrong


def without_misreading(outputs):
    """Leave out the row in which that release read birthPlace as "have"."""
    by_row = {key: outputs[key] for key in ("transform", "plausibility")}
    by_row["reading"] = np.array(outputs["reading"].split("), ("))
    kept = {key: np.delete(rows, RELATION, axis=0) for key, rows in by_row.items()}
    return outputs | kept | {"reading": str(kept["reading"].tolist())}


def assert_outputs_of_0_2(name, value):
    outputs = (released if name in EXPECTED else released_0_2).outputs
    found, recorded = outputs(name, value), dict(EXPECTED_0_2[name])
    if "reading" in recorded and name != "compact":
        found, recorded = map(without_misreading, (found, recorded))
        if name != "german":  # which has no negations
            recorded["plausibility"][DENIAL] *= -1
    assert_outputs(found, recorded, 1e-4)


@pytest.mark.parametrize("name", EXPECTED_0_2)
def test_a_pickle_of_0_2_gives_its_outputs(name):
    data = (ARCHIVE_0_2 / f"{name}.pickle").read_bytes()
    assert_outputs_of_0_2(name, _NamesOnly(io.BytesIO(data)).load())


def files_in(archive):
    return [f.name for f in archive.iterdir() if f.suffix in (".model", ".corpus")]


def assert_outputs_of_0_3(name, value):
    assert_outputs(released_0_3.outputs_of(name, value), EXPECTED_0_3[name], 1e-4)


@pytest.mark.parametrize("name", EXPECTED_0_3)
def test_a_pickle_of_0_3_gives_its_outputs(name):
    data = (ARCHIVE_0_3 / f"{name}.pickle").read_bytes()
    assert_outputs_of_0_3(name, _NamesOnly(io.BytesIO(data)).load())


RELEASES = {
    "0.2.0": (ARCHIVE_0_2, EXPECTED_0_2, assert_outputs_of_0_2),
    "0.3.0": (ARCHIVE_0_3, EXPECTED_0_3, assert_outputs_of_0_3),
}


@pytest.mark.parametrize(
    ("release", "file"), [(r, f) for r in RELEASES for f in files_in(RELEASES[r][0])]
)
def test_a_stored_file_gives_its_outputs(release, file, tmp_path):
    archive, expected, assert_all_outputs = RELEASES[release]
    (tmp_path / file).write_bytes((archive / file).read_bytes())
    name, _, suffix = file.partition(".")
    loaded = (Corpus.load if suffix == "corpus" else load_model)(tmp_path / file)
    if name.startswith(("flat-", "1-flat-")):  # a file keeps no triples to score by
        features = loaded.transform(released.PHRASES)
        assert_outputs({"": features}, {"": expected[name]["transform"]}, 1e-4)
    else:
        assert_all_outputs(name, loaded)


def test_a_stored_adapted_model_takes_more_triples():
    model = pickle.loads((ARCHIVE_0_3 / "3-adapted.pickle").read_bytes())
    model.partial_fit([("Q1", "P19", "Q350")])
    assert {"Q1", "Q42"} <= set(model.pipeline_["adapt"].entities_)
