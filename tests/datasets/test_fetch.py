import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from urllib.request import OpenerDirector

import pytest

from sktensorcomp.datasets import fetch_gs2011, fetch_ks2013, fetch_ks2014

# Collecting doctests can import a module twice; this is the copy that is in use.
SOURCES = fetch_gs2011.__globals__["_SOURCES"]
RATINGS = "cat chase mouse cat hunt mouse 7\ncat chase mouse cat hunt mouse 4\n"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "good.txt").write_bytes(RATINGS.encode())
    (folder / "altered.txt").write_text(RATINGS.replace("7", "6"))
    (folder / "page.txt").write_text("<html>\n<p>This site has moved.</p>\n</html>")
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with HTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}"
        httpd.shutdown()


@pytest.fixture(autouse=True)
def loopback_only(server, monkeypatch):
    open_url = OpenerDirector.open

    def guarded(self, url, *args, **kwargs):
        assert url.startswith(f"{server}/"), "a test tried to leave the loopback server"
        return open_url(self, url, *args, **kwargs)

    monkeypatch.setattr(OpenerDirector, "open", guarded)


@pytest.fixture
def serve(server, monkeypatch):
    """Point every data set at files of the loopback server."""

    def serve(*files):
        urls = tuple(f"{server}/{file}" for file in files)
        for name, source in SOURCES.items():
            sha256 = source.sha256 and hashlib.sha256(RATINGS.encode()).hexdigest()
            local = source._replace(urls=urls, n_ratings=2, sha256=sha256)
            monkeypatch.setitem(SOURCES, name, local)

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("SKTENSORCOMP_DATA", raising=False)
    serve("gone.txt")
    return serve


def test_downloads_once_from_the_first_address_that_works(serve, tmp_path):
    home = tmp_path / "new" / "folder"
    serve("gone.txt", "page.txt", "good.txt")
    assert fetch_gs2011(data_home=home).target.tolist() == [7, 4]
    assert [path.name for path in home.iterdir()] == ["GS2011data.txt"]
    serve("gone.txt")
    assert fetch_gs2011(data_home=home, average=True).target.tolist() == [5.5]


@pytest.mark.parametrize(
    ("file", "cause"), [("gone.txt", "404"), ("page.txt", "table")]
)
def test_a_failed_download_says_what_to_put_where(serve, tmp_path, file, cause):
    serve(file)
    with pytest.raises(OSError, match=f"{cause}.*Get it from .*{file}") as caught:
        fetch_ks2014(data_home=tmp_path)
    assert str(tmp_path / "KS2014.txt") in str(caught.value)
    assert not list(tmp_path.iterdir())


def test_a_download_that_is_not_the_published_file_is_not_kept(serve, tmp_path):
    serve("altered.txt")
    with pytest.raises(OSError, match=r"checksum.*Get it from"):
        fetch_gs2011(data_home=tmp_path)
    assert not list(tmp_path.iterdir())
    serve("altered.txt", "good.txt")
    assert fetch_gs2011(data_home=tmp_path).target.tolist() == [7, 4]


def test_the_checksum_is_the_original_files(shared_data):
    original = (shared_data / "judgements" / "GS2011data.txt").read_bytes()
    assert SOURCES["GS2011"].sha256 == hashlib.sha256(original).hexdigest()


def test_download_can_be_turned_off(serve, tmp_path):
    serve("good.txt")
    with pytest.raises(FileNotFoundError, match=r"save it as .*KS2013\.txt"):
        fetch_ks2013(data_home=tmp_path, download_if_missing=False)


def test_where_files_are_looked_for(serve, tmp_path, monkeypatch):
    for rating, folder in enumerate(["sktensorcomp", "variable", "argument"]):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "KS2014.txt").write_text(RATINGS.replace("7", str(rating)))
    monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path))
    assert fetch_ks2014().target[0] == 0
    monkeypatch.setenv("SKTENSORCOMP_DATA", str(tmp_path / "variable"))
    assert fetch_ks2014().target[0] == 1
    assert fetch_ks2014(data_home=tmp_path / "argument").target[0] == 2


def test_a_file_under_its_published_name_is_found_and_counted(tmp_path):
    (tmp_path / "KS2013-EMNLP.txt").write_text(RATINGS)
    with pytest.warns(UserWarning, match="holds 2 ratings, but .* has 1,944"):
        fetch_ks2013(data_home=tmp_path, download_if_missing=False)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("fetch", "n_ratings", "n_pairs"),
    [(fetch_gs2011, 2500, 199), (fetch_ks2013, 1944, 108), (fetch_ks2014, 2603, 108)],
)
@pytest.mark.slow
def test_published_files(shared_data, fetch, n_ratings, n_pairs):
    local = {"data_home": shared_data / "judgements", "download_if_missing": False}
    ratings = fetch(**local)
    assert ratings.data.shape == (n_ratings, 6)
    assert set(ratings.target) - {0} == set(range(1, 8))  # GS2011 has one 0
    assert "Sadrzadeh" in ratings.DESCR
    assert fetch(**local, average=True).data.shape == (n_pairs, 6)
