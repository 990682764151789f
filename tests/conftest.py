import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.engines", "tests.models"]

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keeps the tests out of the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SKETCHSQL_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets that docs/training.md describes."""
    folder = os.environ.get("SKETCHSQL_DATA")
    if not folder or not Path(folder, "spider").is_dir():
        pytest.skip("needs the public data sets: set SKETCHSQL_DATA to their folder")
    return Path(folder)
