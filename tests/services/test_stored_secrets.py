import base64

import pytest

from reviewapp.services.common import stored_secrets
from reviewapp.services.common.stored_secrets import SecretLost


def test_a_secret_opens_only_for_its_server_and_under_its_key(settings):
    stored = stored_secrets.encrypt("grüne Tür", server="mail.test")
    assert "grüne".encode() not in base64.b64decode(stored)
    assert stored_secrets.decrypt(stored, server="mail.test") == "grüne Tür"
    assert stored_secrets.updated(stored, "", server="mail.test") == stored
    with pytest.raises(SecretLost):
        stored_secrets.updated(stored, "", server="other.test")
    settings.SECRET_KEY = "another"
    with pytest.raises(SecretLost):
        stored_secrets.decrypt(stored, server="mail.test")
