"""Credentials for mutual TLS."""

import codecs
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from marlwire.errors import BadInput

FILES = ("ca.crt", "tls.crt", "tls.key")


@dataclass(frozen=True)
class Tls:
    """One end's PEM certificate and key, and the `authority` that it trusts for the other end."""

    authority: bytes = field(repr=False)
    certificate: bytes = field(repr=False)
    key: bytes = field(repr=False)

    @classmethod
    def load(cls, folder: Path | str) -> Self:
        """From a folder laid out like a Kubernetes TLS Secret."""
        paths = authority, certificate, key = [Path(folder, name) for name in FILES]
        try:
            contents = [path.read_bytes().removeprefix(codecs.BOM_UTF8) for path in paths]
        except OSError as error:
            raise BadInput(
                f"{error.filename}: {error.strerror}; a TLS folder holds {', '.join(FILES)}"
            ) from None
        # gRPC would report a broken file only as a port or a peer that does not work.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        for path in (authority, certificate):
            try:
                context.load_verify_locations(path)
            except ssl.SSLError:
                raise BadInput(f"{path} is not a PEM certificate in plain text") from None
        try:
            context.load_cert_chain(certificate, key, password="")
        except ssl.SSLError:
            raise BadInput(f"{key} is not the PEM key of {certificate.name}, with no password") from None
        return cls(*contents)
