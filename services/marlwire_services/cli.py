"""The command line. Each command imports what it needs, so that help and lists come at once."""

import os
import signal
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from marlwire.errors import BadInput, MarlwireError
from marlwire_services.launcher import tune_this_process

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
Changes = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a setting, such as learner.discount=0.9."),
]


def _agents(texts: list[str] | None) -> dict[str, str]:
    from marlwire_services.experiment import loading

    return loading.assignments(texts or [], "NAME=HOST:PORT")


def _changes(texts: list[str] | None) -> dict[str, Any]:
    from marlwire_services.experiment import loading

    pairs = loading.assignments(texts or [], "KEY=VALUE")
    return {key: loading.parse(value, f"--set {key}") for key, value in pairs.items()}


@app.command()
def run(
    method: Annotated[
        str, typer.Argument(metavar="METHOD|FILE.yaml", help="A preset, or an experiment file.")
    ],
    env: Annotated[
        str | None, typer.Option(help="A built-in game, a PettingZoo module, or FILE.py:factory.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="One seed gives one result.")] = None,
    rounds: Annotated[int | None, typer.Option(help="Cycles of play and learning.")] = None,
    out: Out = None,
    agent: Agents = None,
    changes: Changes = None,
) -> None:
    """Start the services, train, and print what it cost."""
    from marlwire_services import api, terminal

    agents, settings = _agents(agent), _changes(changes)
    with terminal.Bars() as bars:
        bar = bars.add(Path(method).name)
        result = api.run(
            method, env=env, seed=seed, rounds=rounds, out=out, agents=agents, settings=settings, observer=bar
        )
    terminal.closing_table(result)


@app.command()
def sweep(
    file: Annotated[Path, typer.Argument(metavar="FILE.yaml", help="Methods, seeds and values to vary.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="By default runs/FILE.")] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Runs at once; by default one per two cores.")
    ] = None,
    agent: Agents = None,
    changes: Changes = None,
) -> None:
    """Run every combination that is not done yet, and tabulate them."""
    from marlwire_services import api, terminal
    from marlwire_services.sweep import execution, plan, results

    study, folder = plan.load(file, _changes(changes)), out or Path("runs", file.stem)
    with terminal.Bars() as bars:
        api.complete(execution.run_all(study, folder, _agents(agent), jobs, bars.add))
    terminal.show(results.write(study, folder))
    print(f"\nThe runs and tables are in {folder}")


@app.command()
def evaluate(
    runs: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Run directories.")],
    out: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Write the table there too.")] = None,
    agent: Agents = None,
    changes: Changes = None,
) -> None:
    """Score trained policies, with any seats replaced."""
    from marlwire_services import api, tables, terminal

    agents, settings = _agents(agent), _changes(changes)
    rows = [{"run": str(run)} | api.evaluate(run, agents, settings) for run in runs]
    terminal.show({"Evaluation": rows})
    if out:
        tables.write(out, rows)


@app.command()
def serve(
    role: Annotated[str, typer.Argument(help="agent, partner-model, environment or runner.")],
    port: Annotated[int, typer.Option(help="0 takes a free one.")] = 0,
    host: Annotated[str, typer.Option(help="The IP address to listen on.")] = "127.0.0.1",
    insecure: Annotated[bool, typer.Option("--insecure", help="Allow plaintext beyond loopback.")] = False,
    load: Annotated[
        str | None,
        typer.Option(metavar="FILE.py:NAME", help="Your own agent or partner-model class, or game."),
    ] = None,
    run: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="Serve this run's policy.")
    ] = None,
    seat: Annotated[str, typer.Option(help="The only seat that the agent may fill.")] = "",
) -> None:
    """Serve one role in the foreground. It starts empty and is configured over the wire."""
    from marlwire import serving
    from marlwire_services import roles

    if (run or seat) and role != "agent":
        raise BadInput("--from and --seat are for the role agent")
    served = roles.trained(run, seat) if run else roles.servicer(role, load, seat)
    serving.serve(served, port, host, insecure=insecure)


@app.command("list")
def list_names(
    settings: Annotated[bool, typer.Option("--settings", help="List the settings instead.")] = False,
) -> None:
    """List the methods and games."""
    from marlwire_services import listing

    print(listing.settings() if settings else listing.methods_and_games())


def _exit_on(number: int, frame: object) -> None:
    raise SystemExit(128 + number)


def main() -> None:
    """Exits with 2 for bad input, 1 for a failure, and 128 plus the number of a signal."""
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    tune_this_process()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _exit_on)
    try:
        app(sys.argv[1:] or ["--help"], prog_name="marlwire", standalone_mode=False)
    except (MarlwireError, OSError, typer.TyperException) as error:
        cause = error.format_message() if isinstance(error, typer.TyperException) else str(error)
        if isinstance(error, OSError) and error.filename:
            cause = f"{error.filename}: {error.strerror}"
        print("marlwire:", *cause.split(), file=sys.stderr)
        sys.exit(2 if isinstance(error, BadInput | typer.TyperException) else 1)
