import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from reviewapp.project import oidc

PACKAGE = Path(sys.prefix) / "oidc/node_modules/oidc-provider"
SECRET = "the-client-secret"


@pytest.fixture(scope="package")
def issuer():
    """The address of a real provider on loopback."""
    if not (shutil.which("node") and PACKAGE.is_dir()):
        pytest.skip("This needs Node.js and oidc-provider, which .ci/run installs.")
    command = ["node", Path(__file__).with_name("provider.mjs"), PACKAGE, SECRET]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield next(line.strip() for line in server.stdout if line.startswith("http://"))
        server.kill()


@pytest.fixture
def configure(db, settings, monkeypatch, issuer):
    """Turns single sign-on on. Call it to change REVIEWAPP_OIDC_* variables."""

    def set_variables(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"REVIEWAPP_OIDC_{name}", value)
        settings.OIDC = oidc.from_variables()

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    set_variables(
        ISSUER=issuer, CLIENT_ID="reviewapp", CLIENT_SECRET=SECRET, NAME="the lab’s login"
    )
    return set_variables
