import pytest

from tests import settings
from tests.stack.installation import Installation


@pytest.fixture
def app(tmp_path):
    installation = Installation(tmp_path / "data", settings.servers)
    yield installation
    installation.stop()
