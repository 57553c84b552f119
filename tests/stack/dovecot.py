"""A real Dovecot on private ports of the loopback address, with an OAuth 2 provider beside it."""

import grp
import json
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path
from urllib.parse import parse_qsl

import trustme

from tests.stack.servers import PATH, Process, free_port, wait_until

PASSWORD = 'grüne "Tür" 7'
CLIENT_SECRET = "secret of the client"
CONFIGURATION = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
ssl = required
ssl_cert = <{folder}/server.pem
ssl_key = <{folder}/server.pem
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
default_login_user = {user}
default_internal_user = {user}
default_internal_group = {group}
first_valid_uid = 1
mail_location = maildir:{folder}/mail/%n
mail_fsync = never
passdb {{
  driver = passwd-file
  mechanisms = plain
  args = {folder}/passwords
}}
passdb {{
  driver = oauth2
  mechanisms = xoauth2
  args = {folder}/oauth
}}
userdb {{
  driver = static
  args = uid={user} gid={group} allow_all_users=yes
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {starttls_port}
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
"""


def is_installed():
    """The configuration is that of 2.3, which 2.4 does not read."""
    program = shutil.which("dovecot", path=PATH)
    return bool(program) and subprocess.check_output([program, "--version"]).startswith(b"2.3")


class Provider(BaseHTTPRequestHandler):
    """Gives tokens, and tells Dovecot whose they are. Each refresh token works once."""

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        state, answer = self.server, {"access_token": "token", "expires_in": 60}
        if self.path == "/introspect":
            answer = {"active": "true", "email": state.user} if form["token"] == "token" else {}
        elif form["grant_type"] == "refresh_token" and form["refresh_token"] == state.refresh_token:
            answer["refresh_token"] = state.refresh_token = state.refresh_token + "+"
        elif (form["grant_type"], form.get("client_secret")) != (
            "client_credentials",
            CLIENT_SECRET,
        ):
            answer = {"error": "invalid_client", "error_description": f"Unknown: {form}"}
        body = json.dumps(answer).encode()
        self.send_response(400 if "error" in answer else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


class Dovecot:
    def __init__(self, users=50):
        self.folder = folder = Path(tempfile.mkdtemp(prefix="reviewapp-dovecot-"))
        self.owner = pwd.getpwuid(os.geteuid()) if os.geteuid() else pwd.getpwnam("nobody")
        self.port, self.starttls_port, self.numbers = free_port(), free_port(), count()
        self.users = (f"ap{number}@firm.test" for number in range(users))
        self.provider = ThreadingHTTPServer(("127.0.0.1", 0), Provider)
        threading.Thread(target=self.provider.serve_forever, daemon=True).start()
        self.provider_url = f"http://127.0.0.1:{self.provider.server_port}"

        authority, self.authority = trustme.CA(), folder / "authority.pem"
        authority.cert_pem.write_to_path(self.authority)
        certificate = authority.issue_cert("127.0.0.1")
        certificate.private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
        passwords = (f"ap{number}@firm.test:{{PLAIN}}{PASSWORD}\n" for number in range(users))
        (folder / "passwords").write_text("".join(passwords), "utf-8")
        (folder / "oauth").write_text(
            f"introspection_url = {self.provider_url}/introspect\nintrospection_mode = post\n"
            "active_attribute = active\nactive_value = true\n"
        )
        names = {"user": self.owner.pw_name, "group": grp.getgrgid(self.owner.pw_gid).gr_name}
        (folder / "conf").write_text(CONFIGURATION.format(**vars(self), **names))
        for path in (folder, *folder.iterdir()):
            self._give_away(path)
        owner = {"user": self.owner.pw_uid, "group": self.owner.pw_gid, "extra_groups": []}
        command = [shutil.which("dovecot", path=PATH), "-F", "-c", folder / "conf"]
        self.process = Process(command, **({} if os.geteuid() else owner))
        wait_until(lambda: socket.create_connection(("127.0.0.1", self.port)).close() or True, 60)

    def _give_away(self, path):
        os.chown(path, self.owner.pw_uid, self.owner.pw_gid)

    def maildir(self, user, folder=""):
        path = self.folder / "mail" / user.partition("@")[0] / (folder and f".{folder}")
        for each in (*reversed(path.parents[:2]), path, path / "cur", path / "new", path / "tmp"):
            if not each.exists():
                each.mkdir()
                self._give_away(each)
        return path

    def deliver(self, user, data, folder=""):
        name = f"{1_700_000_000 + next(self.numbers)}.test"
        draft = self.maildir(user, folder) / "tmp" / name
        draft.write_bytes(data)
        self._give_away(draft)
        return draft.rename(draft.parent.with_name("new") / name)

    def renumber(self, user):
        """As after a move to another server: a new UIDVALIDITY, and UIDs that begin again."""
        maildir = self.maildir(user)
        header = (maildir / "dovecot-uidlist").read_text().split()
        validity = next(int(word[1:]) for word in header if word.startswith("V"))
        for path in maildir.glob("dovecot.*"):
            path.unlink()
        (maildir / "dovecot-uidlist").write_text(f"3 V{validity + 1} N1\n")

    def stop(self):
        self.process.kill()
        self.provider.shutdown()
        self.provider.server_close()
        shutil.rmtree(self.folder, ignore_errors=True)
