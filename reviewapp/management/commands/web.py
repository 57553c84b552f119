from typing import Any

from django.core.management.base import CommandParser
from django.core.wsgi import get_wsgi_application
from waitress import create_server

from reviewapp.management.base import AppCommand

MAX_REQUEST_BYTES = 512 * 2**20


def add_address_arguments(parser: CommandParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="default: this machine only")
    parser.add_argument("--port", type=int, default=8000)


class Command(AppCommand):
    help = "Serve the pages and the API."

    def add_arguments(self, parser: CommandParser) -> None:
        add_address_arguments(parser)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        server = create_server(
            get_wsgi_application(),
            host=host,
            port=port,
            threads=8,
            max_request_body_size=MAX_REQUEST_BYTES,
            ident="reviewapp",
        )
        self.stdout.write(f"reviewapp is running at http://{host}:{port}/ (Ctrl-C stops it)")
        self.stdout.flush()
        server.run()
