import shutil

import pytest
from harness import Job


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: needs a program that only make check-all installs")
    config.addinivalue_line("markers", "remedy(id): the remedy that the test applies")


@pytest.fixture
def job(request, tmp_path):
    """An empty job, on which the test's remedy is tried."""
    yield Job(request.node.get_closest_marker("remedy").args[0], tmp_path)
    shutil.rmtree(tmp_path)
