"""A loopback server that answers as Phoebus Olog does, and a writer of ELOG's files."""

import json
import threading
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit
from zoneinfo import ZoneInfo


class OlogHandler(BaseHTTPRequestHandler):
    """It has no method but GET, so any attempt to write fails."""

    def do_GET(self):
        olog, url = self.server, urlsplit(self.path)
        olog.requests.append(self.path)
        olog.may_answer.wait()
        if olog.authorization != self.headers["Authorization"]:
            self.answer(401)
        elif status := olog.on_request(url.path):
            self.answer(status)
        elif url.path == "/Olog/logs/search":
            self.search(dict(parse_qsl(url.query)))
        elif (data := olog.files.get(unquote(url.path.removeprefix("/Olog/attachment/")))) is None:
            self.answer(404)
        else:
            self.answer(200, data, missing=olog.bytes_cut_off)

    def search(self, terms):
        olog, start = self.server, 0
        if "start" in terms:
            zone = ZoneInfo(olog.own_zone or terms["tz"])
            moment = datetime.strptime(terms["start"], "%Y-%m-%d %H:%M:%S.%f").replace(tzinfo=zone)
            if moment > datetime.now(UTC):
                return self.answer(400)
            start = int(moment.timestamp()) * 1000
        offset, size = int(terms["from"]), min(int(terms["size"]), olog.largest_page)
        if offset + size > olog.deepest_offset:
            return self.answer(500)
        wanted = terms.get("logbooks", "operations,cryo").split(",")
        found = [
            entry
            for entry in olog.entries
            if entry["createdDate"] >= start and entry["logbooks"][0]["name"] in wanted
        ]
        found.sort(key=lambda entry: entry["createdDate"], reverse=terms["sort"] == "down")
        body = {"hitCount": min(len(found), 10_000), "logs": found[offset : offset + size]}
        self.answer(200, json.dumps(body).encode())

    def answer(self, status, body=b"", missing=0):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body) + missing))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


class Olog(ThreadingHTTPServer):
    authorization = None
    own_zone = None  # set for an older server, which ignores `tz`
    largest_page, deepest_offset, bytes_cut_off = 1000, 10_000, 0

    def __init__(self):
        super().__init__(("127.0.0.1", 0), OlogHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.entries, self.files, self.requests = [], {}, []
        self.on_request = lambda path: None
        self.may_answer = threading.Event()
        self.may_answer.set()

    def add(self, when, *files, title="Beam lost", logbook="operations"):
        entry = {
            "id": len(self.entries) + 1,
            "createdDate": int(when.timestamp() * 1000),
            "owner": "operator",
            "title": title,
            "logbooks": [{"name": logbook}],
            "attachments": [],
        }
        self.entries.append(entry)
        for name in files:
            self.attach(entry, name)
        return entry

    def attach(self, entry, name, data=None):
        file_id = f"file {len(self.files)}"
        self.files[file_id] = data or file_id.encode()
        entry["attachments"].append({"id": file_id, "filename": name})


@contextmanager
def running_olog():
    with Olog() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.may_answer.set()
            server.shutdown()


def elog_entry(number, *files, date="Mon, 02 Mar 2026 10:00:00 +0100", subject="Beam", more=""):
    return (
        f"$@MID@$: {number}\nDate: {date}\nAuthor: Schicht Süd\nSubject: {subject}\n"
        f"Attachment: {','.join(files)}\nEncoding: plain\n{more}{'=' * 40}\n"
        "Subject: this line is the body\nAttachment: 260302_100000_not_one.png\n"
    )
