"""The option that gives a command its credentials."""

from pathlib import Path
from typing import Annotated

import typer

from marlwire.tls import Tls

TlsFolder = Annotated[
    Path | None,
    typer.Option(
        "--tls", metavar="DIR", help="Use mutual TLS: tls.crt, tls.key, and the other end's ca.crt."
    ),
]


def credentials(folder: Path | None) -> Tls | None:
    return Tls.load(folder) if folder else None
