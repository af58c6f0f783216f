"""Damage to a saved corpus or model is refused or harmless."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from sktensorcomp import Corpus, load_model, save_model
from sktensorcomp.corpus import read_archive, write_archive

STORED = Path(__file__).parents[1] / "stored"
OLD = ["v1.corpus", "v2.corpus", "v1-matrices.model", "v2-tucker.model"]
OLD += ["v3-usage.model", "v4-compact.model"]
NEW = ["new.corpus", "new.model"]
LOADERS = {".corpus": Corpus.load, ".model": load_model}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archives")
    corpus = Corpus.from_tables(triples=[("cat", "eat", "fish"), ("owl", "see", "cat")])
    corpus.save(folder / "new.corpus")
    save_model(load_model(STORED / "v1-matrices.model"), folder / "new.model")
    for name in OLD:
        (folder / name).write_bytes((STORED / name).read_bytes())
    return folder


def contents_of(path):
    with read_archive(path, path.suffix[1:], newest=99) as contents:
        return {
            name: (v.dtype, v.shape, v.tobytes()) if isinstance(v, np.ndarray) else v
            for name, v in contents.items()
        }


def header_positions(path):
    """Every byte of the zip's records, and of the arrays' headers unless deflated."""
    data = path.read_bytes()
    is_header = np.ones(len(data), bool)
    with zipfile.ZipFile(path) as archive:
        for info in archive.infolist():
            lengths = np.frombuffer(data, "<u2", 2, info.header_offset + 26)
            start = info.header_offset + 30 + int(lengths.sum())
            kept = 128 if info.compress_type == zipfile.ZIP_STORED else 8
            is_header[start + kept : start + info.compress_size] = False
    return np.flatnonzero(is_header)


def assert_refused_or_harmless(path, flips, tmp_path):
    data, expected = path.read_bytes(), contents_of(path)
    damaged, messages = tmp_path / path.name, set()
    with damaged.open("wb", buffering=0) as file:
        file.write(data)
        for position, bit in flips:
            file.seek(position)
            file.write(bytes([data[position] ^ 1 << bit]))
            try:
                assert contents_of(damaged) == expected, (position, bit)
            except ValueError as error:
                messages.add(str(error).partition(" (")[0])
            file.seek(position)
            file.write(data[position : position + 1])
    kind = path.suffix[1:]
    assert messages == {
        f"{damaged} is truncated, damaged or not a sktensorcomp {kind} file"
    }


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.slow) for name in NEW + OLD]
)
def test_a_flip_in_each_header_byte_and_in_a_sample_of_the_rest(name, folder, tmp_path):
    path, rng = folder / name, np.random.default_rng(0)
    positions = [*header_positions(path), *rng.integers(path.stat().st_size, size=200)]
    flips = zip(positions, rng.integers(8, size=len(positions)).tolist(), strict=True)
    assert_refused_or_harmless(path, flips, tmp_path)


def test_no_bit_of_the_headers_drops_or_shifts_an_optional_array(tmp_path):
    # The second entry of the directory takes 64 bytes, so that one bit can skip it.
    contents = {"first": np.arange(2000.0), "optional_array": np.arange(3)}
    (tmp_path / "whole").mkdir()
    write_archive(path := tmp_path / "whole" / "a.model", "model", 2, contents)
    flips = ((position, bit) for position in header_positions(path) for bit in range(8))
    assert_refused_or_harmless(path, flips, tmp_path)


@pytest.mark.parametrize(
    "array",
    [
        np.asfortranarray(np.arange(6, dtype=">f4").reshape(2, 3)),
        np.array(0.5),
        np.empty((0, 3), np.int32),
        np.array(["owl", "猫"]),
        np.arange(100_000),
    ],
)
@pytest.mark.parametrize("kind", ["corpus", "model"])
def test_arrays_come_back_as_they_were(array, kind, tmp_path):
    write_archive(tmp_path / "saved", kind, 2, {"array": array})
    with read_archive(tmp_path / "saved", kind, 2) as contents:
        found = contents["array"]
    assert_array_equal(found, array, strict=True)
    assert found.flags.aligned
    assert found.flags.writeable


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


def spliced(draw, data):
    start = draw(st.integers(0, len(data)))
    stop = start + draw(st.integers(0, 8) | st.integers(0, len(data)))
    return data[:start] + draw(st.binary(max_size=8)) + data[stop:]


def with_sound_checksums(draw, data):
    """The archive with one member or one value of its manifest changed."""
    with zipfile.ZipFile(io.BytesIO(data)) as old:
        members = {name: old.read(name) for name in old.namelist()}
    if draw(st.booleans()):
        manifest = json.loads(members["manifest.json"])
        manifest[draw(st.sampled_from(sorted(manifest)))] = draw(JSON)
        members["manifest.json"] = json.dumps(manifest)
    else:
        name = draw(st.sampled_from(sorted(members)))
        members[name] = spliced(draw, members[name])
    with zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        for name, member in members.items():
            new.writestr(name, member)
    return file.getvalue()


def any_bytes(draw, _):
    return draw(st.sampled_from([b"", b"PK\3\4", b"PK\5\6"])) + draw(st.binary())


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("change", [any_bytes, spliced, with_sound_checksums])
@settings(max_examples=50)
@given(name=st.sampled_from(NEW + OLD), data=st.data())
def test_any_file_gives_a_result_or_a_value_error(folder, change, name, data):
    path = folder / f"changed-{name}"
    path.write_bytes(change(data.draw, (folder / name).read_bytes()))
    try:
        outcome = LOADERS[path.suffix](path)
    except ValueError as error:
        outcome = str(error)
    assert not isinstance(outcome, str) or outcome.startswith(str(path))


@pytest.mark.parametrize("name", NEW)
def test_a_pipe_gives_what_its_file_does(name, folder, piped):
    pipe = piped((folder / name).read_bytes(), name)
    assert contents_of(pipe) == contents_of(folder / name)


def test_a_missing_file_is_not_called_damaged(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"none\.model"):
        load_model(tmp_path / "none.model")
