import pytest
from platformdirs import user_cache_path

from stringsom import FeatureDistance
from stringsom.storage.cache import cached


@pytest.fixture
def builds():
    return []


@pytest.fixture
def fetch(builds, request):
    def build():
        builds.append(FeatureDistance())
        return builds[-1]

    return lambda key: cached(request.node.name, key, build)


def test_a_part_is_built_again_only_for_another_key(fetch, builds):
    assert fetch("one") == fetch("one")
    assert len(builds) == 1
    assert fetch("two") is builds[1]


def test_a_damaged_file_is_replaced(fetch, builds, request):
    fetch("one")
    path = user_cache_path("stringsom") / request.node.name
    path.write_bytes(path.read_bytes()[:-3])
    assert fetch("one") == fetch("one")
    assert len(builds) == 2


def test_no_folder_is_needed(fetch, builds, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(
        "stringsom.storage.cache.user_cache_path", tmp_path.joinpath("file").joinpath
    )
    assert fetch("one") is builds[0]
    assert fetch("one") is builds[1]
