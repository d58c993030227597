"""The command line's entry: signals, and errors as one line."""

import importlib
import os
import pkgutil
import signal
import sys

import typer

from marlwire.errors import BadInput, MarlwireError
from marlwire_services import commands
from marlwire_services.launcher import tune_this_process


def _exit_on(number: int, frame: object) -> None:
    raise SystemExit(128 + number)


def main() -> None:
    """Exits with 2 for bad input, 1 for a failure, and 128 plus the number of a signal."""
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    tune_this_process()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _exit_on)
    for command in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        importlib.import_module(command.name)
    try:
        commands.app(sys.argv[1:] or ["--help"], prog_name="marlwire", standalone_mode=False)
    except (MarlwireError, OSError, typer.TyperException) as error:
        cause = error.format_message() if isinstance(error, typer.TyperException) else str(error)
        if isinstance(error, OSError) and error.filename:
            cause = f"{error.filename}: {error.strerror}"
        print("marlwire:", *cause.split(), file=sys.stderr)
        sys.exit(2 if isinstance(error, BadInput | typer.TyperException) else 1)
