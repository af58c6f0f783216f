"""What a release computed and pickled, against today's code."""

import json
import pickle
import zipfile
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import released
from numpy.testing import assert_allclose

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ARCHIVE = zipfile.Path(Path(__file__).parent / "stored" / "311eef5.zip")
EXPECTED = json.loads((ARCHIVE / "outputs.json").read_text())


@cache
def made_today():
    return dict(released.objects())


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
    model = pickle.loads((ARCHIVE / f"{name}.pickle").read_bytes())
    assert_released_outputs(name, model, 1e-4 if name == "unfitted" else 1e-5)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_released_program_gives_its_outputs(name):
    assert_released_outputs(name, made_today()[name], 1e-4)
