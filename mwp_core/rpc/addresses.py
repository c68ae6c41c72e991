"""Addresses to listen on."""

import ipaddress
import random
import socket
from contextlib import suppress
from dataclasses import dataclass

from mwp_core.errors import InputError, UnavailableError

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


def check_can_listen(address: Address) -> None:
    """Refuse with the reason, which gRPC does not give when it cannot bind."""
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    with socket.socket(family) as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((address.host, address.port))
        except OSError as error:
            raise UnavailableError(f"cannot listen on {address}: {error.strerror}") from error


_handed_out: set[int] = set()


def free_address() -> Address:
    """A loopback address that nothing listens on, for a process that is about to start."""
    while True:
        address = Address(LOOPBACK, random.SystemRandom().choice(SPARE_PORTS))
        if address.port not in _handed_out:
            _handed_out.add(address.port)
            with suppress(UnavailableError):
                check_can_listen(address)
                return address
