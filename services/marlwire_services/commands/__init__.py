"""A module per command. Each imports what it needs when it runs, so that help and lists come at once."""

from pathlib import Path
from typing import Annotated, Any

import typer

app = typer.Typer(
    help="Multi-agent reinforcement learning in which every partner query is a counted gRPC call.",
    add_completion=False,
    pretty_exceptions_enable=False,
)
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Where to write; by default a new folder in runs/.")
]
Agents = Annotated[
    list[str] | None,
    typer.Option("--agent", metavar="NAME=HOST:PORT", help="Put an outside agent in a seat."),
]
Services = Annotated[
    list[str] | None,
    typer.Option(
        "--service", metavar="NAME=HOST:PORT", help="Use your own partner model, world model or environment."
    ),
]
Links = Annotated[
    list[str] | None,
    typer.Option(
        "--link", metavar="[SITE:]PROFILE", help="Emulate lan, wan, cellular, or delay_ms=N,mbit_s=N."
    ),
]
Changes = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a setting, such as learner.discount=0.9."),
]


def addresses(texts: list[str] | None) -> dict[str, str]:
    from marlwire_services.experiment import loading

    return loading.assignments(texts or [], "NAME=HOST:PORT")


def changed(texts: list[str] | None, profiles: list[str] | None = None) -> dict[str, Any]:
    from marlwire import links
    from marlwire_services.experiment import loading

    pairs = loading.assignments(texts or [], "KEY=VALUE")
    link = {"link": links.parse(profiles)} if profiles else {}
    return link | {key: loading.parse(value, f"--set {key}") for key, value in pairs.items()}
