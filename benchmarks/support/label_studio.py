"""Label Studio Community on SQLite, with a queue of predicted receipts to work through."""

import os
import random
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import requests

from tests.stack.servers import free_port, wait_until

FIELDS = ("vendor", "date", "address", "total")
TOKEN = "0" * 40
IMPORTED_AT_ONCE = 5_000
LEAST_SURE_FIRST = {"ordering": ["tasks:predictions_score"]}
NO_CALLS_HOME = {
    "COLLECT_ANALYTICS": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "FRONTEND_SENTRY_DSN": "",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
}


class LabelStudio:
    def __init__(self, pid: int, url: str) -> None:
        self.pid, self.url = pid, url
        self.http = requests.Session()
        self.http.trust_env = False
        self.http.headers["Authorization"] = f"Token {TOKEN}"
        self.project, self.view = 1, 1
        self.task: dict[str, Any] = {}

    def call(self, method: str, path: str, body: Any = None) -> Any:
        reply = self.http.request(method, f"{self.url}/api/{path}", json=body, timeout=600)
        reply.raise_for_status()
        return reply.json()

    def is_up(self) -> bool:
        try:
            return self.http.get(f"{self.url}/health", timeout=30).ok
        except requests.ConnectionError:
            return False

    def fill(self, items: int) -> None:
        boxes = "".join(f'<TextArea name="{name}" toName="page"/>' for name in FIELDS)
        layout = f'<View><Image name="page" value="$page"/>{boxes}</View>'
        self.call("POST", "projects/", {"title": "Receipts", "label_config": layout})
        for start in range(0, items, IMPORTED_AT_ONCE):
            tasks = [_task(number) for number in range(start, min(start + IMPORTED_AT_ONCE, items))]
            self.call("POST", f"projects/{self.project}/import", tasks)
        self.call("PATCH", f"projects/{self.project}/", {"model_version": "first"})
        self.call("POST", "dm/views/", {"project": self.project, "data": LEAST_SURE_FIRST})

    def take_next(self) -> None:
        """As "Label Tasks As Displayed" does, in a list that is sorted by score."""
        path = f"dm/actions?id=next_task&project={self.project}"
        self.task = self.call("POST", path, LEAST_SURE_FIRST)

    def submit_and_next(self) -> None:
        (prediction,) = self.task["predictions"]
        answer = {"result": prediction["result"], "parent_prediction": prediction["id"]}
        self.call("POST", f"tasks/{self.task['id']}/annotations/", answer | {"lead_time": 3})
        self.take_next()

    def sorted_list(self) -> None:
        self.call("GET", f"tasks?page=1&page_size=30&view={self.view}&project={self.project}")


def _task(number: int) -> dict[str, Any]:
    result = [
        {"from_name": name, "to_name": "page", "type": "textarea", "value": {"text": [str(number)]}}
        for name in FIELDS
    ]
    score = random.Random(number).random()
    prediction = {"model_version": "first", "score": score, "result": result}
    return {"data": {"page": f"/static/{number}.png"}, "predictions": [prediction]}


@contextmanager
def running(program: Path, folder: Path, items: int) -> Iterator[LabelStudio]:
    """A new folder is filled first."""
    is_new, port = not folder.exists(), free_port()
    folder.mkdir(exist_ok=True)
    options = f"""start --no-browser --internal-host 127.0.0.1 --port {port}
        --username reviewer@example.com --password {TOKEN}
        --user-token {TOKEN} --enable-legacy-api-token"""
    places = dict.fromkeys(("HOME", "LABEL_STUDIO_BASE_DATA_DIR"), str(folder))
    environment = {"PATH": os.environ["PATH"], **places, **NO_CALLS_HOME}
    command = [str(program), *options.split()]
    with (
        (folder / "log").open("ab") as log,
        subprocess.Popen(command, env=environment, stdout=log, stderr=log) as process,
    ):
        try:
            peer = LabelStudio(process.pid, f"http://127.0.0.1:{port}")
            wait_until(peer.is_up, 300)
            if is_new:
                peer.fill(items)
            peer.take_next()
            yield peer
        finally:
            process.terminate()
