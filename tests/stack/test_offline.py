import json
import os
import shutil
import subprocess
import sys

import pytest
from huggingface_hub.constants import HF_HUB_CACHE

from tests.stack.installation import ROOT
from tests.stack.servers import PATH
from worker import engine

UNSHARE = ["unshare", "--map-root-user", "--net", "--mount"]
# Anything else, such as a proxy, CI or an opt-out of telemetry, could hide a call.
PASSED_ON = ("LANG", "OMP_NUM_THREADS", "LD_LIBRARY_PATH", "REVIEWAPP_MODEL_DIR")


def test_nothing_calls_out_or_leaves_an_id_during_a_whole_run(tmp_path):
    has_tools = all(shutil.which(name, path=PATH) for name in ("unshare", "ip"))
    if not has_tools or subprocess.run([*UNSHARE, "true"]).returncode:
        pytest.skip("needs iproute2, and the right to make a network namespace")
    engine.fetch_models()
    (home := tmp_path / "home").mkdir()
    environment = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
    environment |= {"PATH": PATH, "HOME": str(home), "HF_HUB_CACHE": HF_HUB_CACHE}
    command = [*UNSHARE, sys.executable, "-m", "tests.stack.offline", tmp_path / "data"]
    subprocess.run(command, cwd=ROOT, env=environment, check=True)
    assert json.loads((tmp_path / "data" / "heard.json").read_text()) == []
    assert [path for path in home.rglob("*") if path.is_file()] == []
