import pytest

from tests.jobs.desk import Desk


@pytest.fixture
def desk(cli, tmp_path):
    return Desk(cli, tmp_path)


@pytest.fixture
def barge(desk):
    desk.write()
    desk.align()
    return desk
