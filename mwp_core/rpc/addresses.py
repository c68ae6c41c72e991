"""Addresses to listen on."""

import ipaddress
import random
import socket
from dataclasses import dataclass

from mwp_core.errors import InputError

LOOPBACK = "127.0.0.1"
# Below the range that the system gives to outgoing connections, so none takes a port before it is bound.
SPARE_PORTS = range(20000, 32768)


@dataclass(frozen=True)
class Address:
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> "Address":
        """`HOST:PORT` or `[IPV6]:PORT`; with no host, loopback."""
        host, _, port = text.rpartition(":")
        if not (port.isdecimal() and int(port) < 2**16):
            raise InputError(f"{text!r} is not an address: write HOST:PORT, such as {LOOPBACK}:50051")
        return cls(host.strip("[]") or LOOPBACK, int(port))

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


_handed_out: set[int] = set()


def free_address() -> Address:
    """A loopback address that nothing listens on, for a process that is about to start."""
    while True:
        port = random.SystemRandom().choice(SPARE_PORTS)
        with socket.socket() as probe:
            try:
                probe.bind((LOOPBACK, port))
            except OSError:
                continue
        if port not in _handed_out:
            _handed_out.add(port)
            return Address(LOOPBACK, port)
