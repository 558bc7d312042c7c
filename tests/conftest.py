import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real scripts, episodes and labels, which cannot be shipped."""
    folder = os.environ.get("NARRSPARK_TEST_DATA")
    if not folder:
        pytest.skip("NARRSPARK_TEST_DATA is not set")
    return Path(folder).resolve()
