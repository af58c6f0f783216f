from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile(
    "quick", max_examples=25, derandomize=True, deadline=None, database=None
)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _no_disk_cache(tmp_path_factory):
    """No test or example touches the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SKTENSORCOMP_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("SKTENSORCOMP_CACHE_MB", "0")
        yield


@pytest.fixture(autouse=True)
def _no_earlier_fits():
    from sktensorcomp import clear_cache

    clear_cache()


@pytest.fixture(scope="session")
def shared_data():
    path = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not path.is_dir():
        pytest.skip("other people's data files are not beside the checkout")
    return path


@pytest.fixture
def corpus():
    from sktensorcomp.datasets import make_corpus

    return make_corpus(random_state=0)
