import errno
import io
import os
import stat
import tempfile

import pytest

from sktensorcomp import SVOVectorizer, count_corpus, save_model
from sktensorcomp._utils import atomic_write

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")


@pytest.fixture
def old(tmp_path):
    (tmp_path / "old").write_text("old")
    return tmp_path / "old"


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def write(path):
    with atomic_write(path) as file:
        file.write(b"new")


def fail_with(code):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    return fail


@posix_only
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666, 0o755])
def test_saving_over_a_file_keeps_its_mode(old, mode, corpus):
    old.chmod(mode)
    corpus.save(old)
    assert mode_of(old) == mode
    save_model(SVOVectorizer(corpus).fit(), old)
    assert mode_of(old) == mode


@posix_only
def test_a_new_file_follows_the_umask(old):
    write(old.with_name("new"))
    assert mode_of(old.with_name("new")) == mode_of(old)


@posix_only
@pytest.mark.parametrize("name", ["old", "missing"])
def test_a_link_is_followed(old, name):
    (link := old.with_name("link")).symlink_to(name)
    write(link)
    assert link.is_symlink()
    assert old.with_name(name).read_text() == "new"


@pytest.mark.parametrize("name", ["old", "."])
def test_a_read_only_file_or_folder_is_refused(old, name, monkeypatch):
    locked = (old.parent / name).resolve()
    monkeypatch.setattr(os, "access", lambda path, _: path != locked)  # even for root
    with pytest.raises(PermissionError, match="is read-only") as caught:
        write(old)
    assert str(caught.value).startswith(f"{locked} is")
    assert [path.read_text() for path in old.parent.iterdir()] == ["old"]


@posix_only
def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(OSError, match="a device or a pipe"):
        write(pipe)
    assert pipe.is_fifo()


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EDQUOT])
def test_a_full_disk_is_named(old, corpus, code, monkeypatch):
    monkeypatch.setattr(os, "fsync", fail_with(code))
    with pytest.raises(OSError, match="write old to another disk") as caught:
        corpus.save(old)
    assert caught.value.errno == code
    assert f"in {old.parent.resolve()}:" in str(caught.value)
    assert [path.read_text() for path in old.parent.iterdir()] == ["old"]


@posix_only
def test_root_leaves_a_file_with_its_owner(old, corpus):
    if not hasattr(os, "geteuid") or os.geteuid():
        pytest.skip("only root can give a file away")
    os.chown(old, 1234, 1235)
    corpus.save(old)
    assert (old.stat().st_uid, old.stat().st_gid) == (1234, 1235)


def test_the_group_stays_or_the_file_becomes_private(old, monkeypatch):
    if os.geteuid() != 0:
        pytest.skip("only root can give a file any group")
    os.chown(old, -1, 5678)
    old.chmod(0o660)
    write(old)
    assert (old.stat().st_gid, mode_of(old)) == (5678, 0o660)
    monkeypatch.setattr("os.chown", lambda *_, **__: fail_with(errno.EPERM)())
    write(old)
    assert mode_of(old) == 0o600


class Full(io.BytesIO):
    def __init__(self, **_):
        super().__init__()

    write = fail_with(errno.ENOSPC)


def test_a_full_temporary_folder_is_named(tmp_path, monkeypatch):
    (tmp_path / "a.conllu").write_text("1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\t_\n\n")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(tempfile, "TemporaryFile", Full)
    with pytest.raises(OSError, match="TMPDIR") as caught:
        count_corpus(tmp_path / "a.conllu")
    assert f"in {tmp_path}:" in str(caught.value)
