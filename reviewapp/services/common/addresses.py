"""Where the server may connect, so that an admin's setting cannot reach its private network."""

import socket
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from django.conf import settings
from urllib3.exceptions import LocationParseError
from urllib3.util import Url, parse_url

from reviewapp.services.common.errors import Refused

Address = IPv4Address | IPv6Address

PORTS = {"http": 80, "https": 443}
PUBLIC_V6 = ip_network("2000::/3")
NAT64 = ip_network("64:ff9b::/96")


@dataclass(frozen=True, slots=True)
class Target:
    """A URL with the address that was checked. Connect to that, as a name can change its answer."""

    url: Url
    host: str
    port: int
    address: str


def resolve(host: str, port: int) -> list[str]:
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return [str(each[4][0]) for each in sorted(found, key=lambda each: each[0])]  # IPv4 first


def target_of(text: str) -> Target:
    try:
        url = parse_url(text)
    except LocationParseError:
        url = Url()
    if url.scheme not in PORTS or not url.host:
        raise Refused("Give an address that starts with https://.")
    if url.auth:
        raise Refused("Leave the name and password out of the address.")
    host, port = url.host.strip("[]"), url.port or PORTS[url.scheme]
    return Target(url, host, port, checked_address(host, port, encrypted=url.scheme == "https"))


def checked_address(host: str, port: int, *, encrypted: bool = True) -> str:
    """The IP address to connect to. Check the certificate against `host`."""
    try:
        addresses = [ip_address(each) for each in resolve(host, port)]
    except (OSError, UnicodeError) as error:
        raise Refused(f"The name “{host}” cannot be found.") from error
    for address in map(_unwrapped, addresses):
        if any(address in network for network in settings.WEBHOOK_NETWORKS):
            continue
        if not _is_public(address):
            raise Refused(
                f"“{host}” is a private address. The operator can allow its network in "
                "REVIEWAPP_WEBHOOK_NETWORKS."
            )
        if not encrypted:
            raise Refused("Use https: over http, anyone on the way could read the values.")
    return str(addresses[0])


def _unwrapped(address: Address) -> Address:
    """The IPv4 address that an IPv6 one stands for, if it does."""
    if isinstance(address, IPv4Address):
        return address
    if address in NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def _is_public(address: Address) -> bool:
    routed = address.version == 4 or address in PUBLIC_V6
    return routed and address.is_global and not address.is_multicast
