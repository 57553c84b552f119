import pytest

from tests.services.coding.accounts import add_account


@pytest.fixture
def coded(invoices):
    """Invoices with an account to choose."""
    add_account(invoices)
    return invoices
