"""The product's settings, pointed at a scratch data folder.

With TEST_STACK=servers, they point at PostgreSQL, Redis and S3 servers that are started here.
"""

import atexit
import os
import shutil
import tempfile

scratch = tempfile.mkdtemp(prefix="reviewapp-tests-")
atexit.register(shutil.rmtree, scratch, ignore_errors=True)
for name in [name for name in os.environ if name.startswith("REVIEWAPP_")]:
    if name != "REVIEWAPP_MODEL_DIR":
        del os.environ[name]
os.environ["REVIEWAPP_DATA_DIR"] = scratch
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright runs an event loop in the test's thread
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"

servers = None
if os.environ.get("TEST_STACK") == "servers":
    from tests.stack.servers import Servers

    servers = Servers(durable=False)
    atexit.register(servers.stop)
    os.environ |= servers.new_settings()

from reviewapp.project.settings import *  # noqa: E402, F403
from reviewapp.project.settings import DATABASES  # noqa: E402

if not servers:  # a file rather than memory, so that threads meet SQLite's real locking
    DATABASES["default"]["TEST"] = {"NAME": f"{scratch}/test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
