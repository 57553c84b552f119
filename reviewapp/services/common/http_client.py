"""HTTP requests to addresses that admins give, under the rule on private networks."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager

import urllib3

from reviewapp.services.common import addresses
from reviewapp.services.common.errors import Refused


class Unreachable(Refused):
    status = 502


@contextmanager
def request(
    method: str, url: str, headers: Mapping[str, str], body: bytes | None = None, *, timeout: float
) -> Iterator[urllib3.BaseHTTPResponse]:
    """The response, with its body unread. Redirects are not followed. Raises only Refused."""
    target = addresses.target_of(url)
    own = {"Host": target.url.netloc or "", "User-Agent": "reviewapp"}
    try:
        with _pool(target) as pool:
            response = pool.urlopen(
                method,
                target.url.request_uri,
                body,
                {**headers, **own},
                retries=False,
                redirect=False,
                timeout=timeout,
                preload_content=False,
            )
            with closing(response):
                yield response
    except urllib3.exceptions.NewConnectionError as error:
        raise Unreachable("Could not connect.") from error
    except urllib3.exceptions.TimeoutError as error:
        raise Unreachable(f"No answer within {timeout} seconds.") from error
    except urllib3.exceptions.SSLError as error:
        raise Unreachable(f"The secure connection failed: {error}") from error
    except urllib3.exceptions.HTTPError as error:
        raise Unreachable("The connection was broken off.") from error


def _pool(target: addresses.Target) -> urllib3.HTTPConnectionPool:
    if target.url.scheme == "http":
        return urllib3.HTTPConnectionPool(target.address, target.port)
    return urllib3.HTTPSConnectionPool(
        target.address, target.port, server_hostname=target.host, assert_hostname=target.host
    )
