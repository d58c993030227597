"""A Python that has the libraries loaded already, since they take longer to load than a small run to train.

`warm.py SOCKET` serves. `warm.py SOCKET ARGUMENT...` stands in for `python ARGUMENT...`: the server forks a
process with its streams, folder and variables, and that ends when it does.
"""

import contextlib
import json
import os
import signal
import socket
import sys

LIBRARIES = """torch grpc._server grpc._interceptor encodings.idna matplotlib.figure
    matplotlib.backends.backend_svg marlwire_envs.spread marlwire_envs.harvest"""
MOST = {
    "play": {"episodes": 4, "steps": 3},
    "rollout": {"episodes": 4, "steps": 3},
    "learner": {"epochs": 1, "minibatches": 1, "batch": 16},
    "replay": {"updates": 1},
    "partner_model": {"updates": 1, "batch": 8},
    "query_rule": {"probes": 4, "min_probes": 4, "max_probes": 4},
    "psro": {"response_steps": 12, "first_steps": 12, "payoff_episodes": 2},
    "world_model": {"updates": 1, "first_updates": 0, "refit": 1, "width": 16, "batch": 4, "steps": 2},
    "planning": {"warm_start": 1, "episodes": 4, "steps": 2},
    "evaluation": {"episodes": 4, "max_steps": 3, "film": False},
}


def shrink_experiments():
    """So that commands run as they are written. With ENDLESS set, a run outlasts whatever is done to it."""
    from marlwire_services.experiment import loading
    from marlwire_services.sweep import plan

    def first_trial(*arguments, load=plan.load):
        study = load(*arguments)
        del study.trials[1:]
        return study

    def shrunk(*arguments, resolve=loading.resolve):
        experiment = resolve(*arguments)
        settings = experiment.model_dump() | {"pack": True}
        settings["learner"]["hidden"] = settings["partner_model"]["hidden"] = [8]
        for section, limits in MOST.items():
            for key, most in limits.items():
                settings[section][key] = settings[section][key] and min(settings[section][key], most)
        if experiment.budget.rounds != 0:
            settings["budget"]["rounds"] = 4000 if os.environ.get("ENDLESS") else 1 + experiment.is_psro
        return type(experiment).model_validate(settings)

    loading.resolve, plan.load = shrunk, first_trial


def serve(path):
    import gc
    import importlib
    import pkgutil
    import select
    import socketserver

    import marlwire_services

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            order, streams, *_ = socket.recv_fds(self.request, 2**20, 3)
            if not (pid := os.fork()):
                self.request.close()
                become(streams, *json.loads(order))
            ended = os.pidfd_open(pid)
            while ended not in select.select([ended, self.request], [], [])[0]:
                os.kill(pid, (self.request.recv(1) or [signal.SIGKILL])[0])
            with contextlib.suppress(OSError):
                self.request.send(bytes([os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) % 256]))

    class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
        socket_type = socket.SOCK_SEQPACKET

    gc.disable()
    ours = pkgutil.walk_packages(marlwire_services.__path__, "marlwire_services.")
    for name in [*LIBRARIES.split(), *(m.name for m in ours if not m.name.endswith("__main__"))]:
        importlib.import_module(name)
    shrink_experiments()
    gc.freeze()
    gc.enable()
    with Server(path, Handler) as server:
        print("ready", flush=True)
        server.serve_forever()


def become(streams, arguments, folder, variables):
    import runpy
    import traceback

    code = 0
    try:
        for target, stream in enumerate(streams):
            os.dup2(stream, target)
            os.close(stream)
        os.chdir(folder)
        os.environ.update(variables)
        sys.executable = variables["WARM_PYTHON"]
        while arguments[0].startswith("-") and arguments[0] != "-m":
            del arguments[0]
        run, sys.argv = (
            (runpy.run_module, arguments[1:]) if arguments[0] == "-m" else (runpy.run_path, arguments)
        )
        run(sys.argv[0], run_name="__main__")
    except SystemExit as end:
        code = end.code or 0
    except BaseException:
        traceback.print_exc()
        code = 1
    finally:
        os._exit(code)


def stand_in(path, arguments):
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as server:
        server.connect(path)
        socket.send_fds(server, [json.dumps([arguments, os.getcwd(), dict(os.environ)]).encode()], [0, 1, 2])
        signal.signal(signal.SIGTERM, lambda number, _: server.send(bytes([number])))
        sys.exit(server.recv(1)[0])


if __name__ == "__main__":
    stand_in(sys.argv[1], sys.argv[2:]) if sys.argv[2:] else serve(sys.argv[1])
