"""A whole run, in a network namespace where every address leads back to this process.

test_offline.py starts this. It notes the packets that were meant for a name server or for
another machine.
"""

import json
import signal
import socket
import subprocess
import sys
import threading
from ipaddress import ip_address
from pathlib import Path

from tests.stack.installation import SAMPLES, Installation
from tests.stack.servers import wait_until

SET_UP = """
    ip link set lo up
    ip route add local default dev lo
    ip -6 route add local default dev lo || true
    mount -t tmpfs tmpfs /run  # hides name services that listen on a file
"""
EVERY_PROTOCOL, IP_V4, IP_V6, DNS = 0x0003, 0x0800, 0x86DD, 53
END_MARK = b"the run is over"


def listen(interface, heard):
    """Until the mark comes, which also shows that such packets are heard."""
    while True:
        packet, (_, protocol, *_) = interface.recvfrom(2**16)
        if protocol not in (IP_V4, IP_V6):
            continue
        target, rest = packet[24:40], packet[40:]
        if protocol == IP_V4:
            target, rest = packet[16:20], packet[20:]
        if not ip_address(target).is_loopback or int.from_bytes(rest[2:4]) == DNS:
            if END_MARK in rest:
                return
            heard.add(f"{ip_address(target)} {rest[20:80]!r}")


def use_everything(app):
    app.start()
    for project, pattern in {"receipts": "*.png", "invoices": "*.pdf", "elog": "*.png"}.items():
        path = min((SAMPLES / project).glob(pattern))
        item = f"/items/{app.upload(project, path.name, path.read_bytes()).json()['id']}"
        fields = wait_until(lambda item=item: app.call("GET", item).json()["fields"], 400)
        answers = {"fields": {name: field["value"] for name, field in fields.items()}}
        assert app.call("POST", f"{item}/decisions", json=answers).status == 200
        for page in ("export?format=xlsx", "report"):
            assert app.call("GET", f"/projects/{project}/{page}").status == 200
    app.signal_all(signal.SIGINT)  # some libraries report as they exit


def main(folder):
    assert not Path("/proc/net/route").read_text().splitlines()[1:], "not a new namespace"
    subprocess.run(["sh", "-ec", SET_UP], check=True)
    interface = socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM, socket.htons(EVERY_PROTOCOL))
    interface.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**24)
    listener = threading.Thread(target=listen, args=(interface, heard := set()), daemon=True)
    listener.start()
    app = Installation(folder)
    try:
        use_everything(app)
    finally:
        app.stop()
    # An address kept for examples, which here is one of loopback's own.
    socket.socket(type=socket.SOCK_DGRAM).sendto(END_MARK, ("192.0.2.1", 9))
    listener.join(30)
    assert not listener.is_alive()
    (folder / "heard.json").write_text(json.dumps(sorted(heard)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
