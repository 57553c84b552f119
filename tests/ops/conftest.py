from tests.stack.conftest import app  # noqa: F401
