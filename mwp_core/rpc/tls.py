"""TLS settings, checked at start so that a wrong file is one clear line rather than failed handshakes."""

import ssl
from dataclasses import dataclass
from pathlib import Path

import grpc

from mwp_core.errors import InputError

PUBLIC_AUTHORITIES = "public"


@dataclass(frozen=True)
class Tls:
    """PEM files. With none, connections are plaintext."""

    cert: Path | None = None
    key: Path | None = None
    ca: Path | None = None
    """Who must have signed the other end's certificate. On a server, this turns on mutual TLS."""

    @classmethod
    def from_paths(cls, cert: str | Path | None, key: str | Path | None, ca: str | Path | None) -> "Tls":
        return cls(*(Path(path) if path else None for path in (cert, key, ca)))

    def server_credentials(self) -> grpc.ServerCredentials | None:
        identity = self._identity()
        if identity is None:
            if self.ca:
                raise InputError("--tls-client-ca needs --tls-cert and --tls-key")
            return None
        return grpc.ssl_server_credentials([identity], self._authorities(), self.ca is not None)

    def channel_credentials(self) -> grpc.ChannelCredentials | None:
        identity = self._identity()
        if self.ca is None:
            if identity:
                raise InputError("a client certificate needs --tls-ca, to check the server's")
            return None
        roots = None if str(self.ca) == PUBLIC_AUTHORITIES else self._authorities()
        return grpc.ssl_channel_credentials(roots, *(identity or ()))

    def _identity(self) -> tuple[bytes, bytes] | None:
        if self.cert is None and self.key is None:
            return None
        if self.cert is None or self.key is None:
            raise InputError("--tls-cert and --tls-key go together")
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(self.cert, self.key, password="")
        except OSError as error:
            raise InputError(
                f"{self.cert} and {self.key} are not a PEM certificate and its plain key: {error.strerror}"
            ) from error
        return self.key.read_bytes(), self.cert.read_bytes()

    def _authorities(self) -> bytes | None:
        if self.ca is None:
            return None
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(self.ca)
        except OSError as error:
            raise InputError(f"{self.ca} is not a file of PEM certificates: {error.strerror}") from error
        return self.ca.read_bytes()
