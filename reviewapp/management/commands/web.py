import ctypes
import gc
import ipaddress
import socket
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from django.core.wsgi import get_wsgi_application
from django.db import connection
from waitress import create_server
from waitress.channel import HTTPChannel
from waitress.task import ErrorTask

from reviewapp.api.errors import problem
from reviewapp.management.base import AppCommand
from reviewapp.project.waiting_writers import WaitingWriters
from reviewapp.services.common import jobs
from reviewapp.services.operations import frozen_writers

MAX_REQUEST_BYTES = 512 * 2**20
THREADS = 8
M_ARENA_MAX = -8


def add_address_arguments(parser: CommandParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="default: this machine only")
    parser.add_argument("--port", type=int, default=8000)


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        advice = "check --host" if isinstance(error, socket.gaierror) else "try another --port"
        raise CommandError(f"Cannot listen on {host}, port {port}; {advice}. {error}") from error


def host_names(address: str) -> list[str]:
    """What browsers may call a server that listens here, beside the names in the settings."""
    if ipaddress.ip_address(address).is_loopback:
        return [address]
    return [] if settings.PUBLIC_URL.hostname else ["*"]


def keep_threads_small() -> None:
    """Each would keep megabytes of its own: glibc's heap for it, and SQLite's cache of pages."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(M_ARENA_MAX, 1)
    if connection.vendor == "sqlite":
        # In a file, each answer's statement journal would cost a twentieth of its time.
        pragmas = "; PRAGMA cache_size=-512; PRAGMA temp_store=MEMORY"
        connection.settings_dict["OPTIONS"]["init_command"] += pragmas


class JsonError(ErrorTask):
    """For requests that the server refuses before Django sees them."""

    def execute(self) -> None:
        error: Any = self.request.error
        too_large = f"A request can hold at most {MAX_REQUEST_BYTES // 2**20} MB."
        body = problem(error.code, too_large if error.code == 413 else f"{error.reason}.").content
        self.status, self.content_length = f"{error.code} {error.reason}", len(body)
        self.response_headers.append(("Content-Type", "application/json"))
        self.set_close_on_finish()
        self.write(body)


class Command(AppCommand):
    help = "Serve the pages and the API."

    def add_arguments(self, parser: CommandParser) -> None:
        add_address_arguments(parser)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        keep_threads_small()
        WaitingWriters(most=THREADS // 2).install()
        HTTPChannel.error_task_class = JsonError
        listener = listen(host, port)
        settings.ALLOWED_HOSTS += host_names(listener.getsockname()[0])
        proxy: dict[str, Any] = {}
        if settings.TRUSTED_PROXY:
            headers = "x-forwarded-for x-forwarded-proto"
            proxy = {"trusted_proxy": settings.TRUSTED_PROXY, "trusted_proxy_headers": headers}
        server = create_server(
            get_wsgi_application(),
            sockets=[listener],
            threads=THREADS,
            connection_limit=500,
            asyncore_use_poll=True,
            max_request_body_size=MAX_REQUEST_BYTES,
            ident="reviewapp",
            **proxy,
        )
        if "*" in settings.ALLOWED_HOSTS and not settings.HAS_TLS:
            self.say("Other machines can connect, without encryption. See REVIEWAPP_URL for TLS.")
        own = f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
        address = settings.PUBLIC_URL.geturl() or own
        self.stdout.write(f"reviewapp is running at {address} (Ctrl-C stops it)")
        self.stdout.flush()
        gc.collect()
        gc.freeze()  # what is loaded by now stays, so the collector need not look at it
        # The sweeper watches too, so that each can free a lock that the other holds.
        with jobs.repeating(frozen_writers.Watch().look, frozen_writers.SECONDS_BETWEEN_LOOKS):
            server.run()
