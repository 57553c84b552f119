import pytest

from tests.stack.installation import Installation


@pytest.fixture
def app(tmp_path):
    installation = Installation(tmp_path / "data")
    yield installation
    installation.stop()
