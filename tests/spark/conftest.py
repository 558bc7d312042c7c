import pytest


@pytest.fixture
def cli(spark, cli):
    """Commands that ask for Spark find this session, and start no other."""
    return cli
