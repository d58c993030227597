import asyncio
import os
import signal

import numpy as np
import psutil
import pytest

from marlwire.calls import Caller
from marlwire.environment_client import EnvironmentClient
from marlwire.errors import CallFailed, Lost
from marlwire.server import Server, Servicer
from marlwire.v1 import runner_pb2
from marlwire_services.launcher.local import LocalLauncher
from marlwire_services.runner.client import RunnerClient
from marlwire_services.topology import Service
from support import alive, connected, synchronous, wait_until

SERVICES = [Service(name, "environment", name[0]) for name in ("a1", "a2", "b1", "c1")]


@synchronous
async def test_lost_services_come_back_empty_at_their_addresses(tmp_path):
    async with LocalLauncher(tmp_path, "spread", pack=True) as launcher:
        endpoints = await launcher.start(SERVICES)
        first, metrics = dict(launcher.pids), dict(launcher.metrics)
        assert await launcher.revive() == [] and len(set(metrics.values())) == 3
        world = EnvironmentClient(Caller(), endpoints[1])
        await world.open("spread2", {})

        async def reset():
            await world.reset("play", np.zeros(1, np.uint64), "play", (), False, False)

        os.kill(first["a1"], signal.SIGKILL)
        os.kill(first["b1"], signal.SIGSTOP)
        with pytest.raises(Lost, match=r"a2 at .* is unreachable"):
            await reset()
        assert await launcher.revive() == ["a1", "a2", "b1"]
        assert [name for name, pid in first.items() if psutil.pid_exists(pid)] == ["c1"]
        await world.check_health()
        with pytest.raises(Lost, match="not set up for this run"):
            await reset()

        second = dict(launcher.pids)
        os.kill(second["c1"], signal.SIGSTOP)
        psutil.Process(second["a1"]).parent().kill()
        assert await launcher.revive() == ["a1", "a2", "b1", "c1"]
        assert not any(map(alive, second.values())) and all(map(alive, launcher.pids.values()))
        assert await launcher.start(SERVICES) == endpoints and launcher.metrics == metrics
        await world.check_health()
        await world.open("spread2", {})
        await reset()

        # Abandoned episodes leave nothing behind.
        process, sizes = psutil.Process(launcher.pids["a2"]), []
        for _ in range(2):
            for _ in range(100):
                await asyncio.gather(*(reset() for _ in range(5)))
            sizes.append((process.num_threads(), process.memory_info().rss))
        assert sizes[1][0] <= sizes[0][0] + 2 and sizes[1][1] < sizes[0][1] + 2**22
        await world.close()
    wait_until(lambda: not any(map(alive, launcher.pids.values())), 20)


@pytest.mark.parametrize("kind", [Lost, CallFailed])
@synchronous
async def test_a_runner_passes_on_whether_its_callee_was_lost(kind):
    class Failing(Servicer):
        services = RunnerClient.services[:1]

        def fail(self, request):
            raise kind("agent_1 let me down")

    for method in RunnerClient.services[0].methods:
        setattr(Failing, method.name, Failing.fail)
    server = Server(Failing())
    server.servicer.gate._run = 1
    async with connected(RunnerClient, server.address, caller=Caller(run_id=1)) as runner:
        with pytest.raises(CallFailed, match=r"^agent_1 let me down$") as caught:
            await runner.call("Play", runner_pb2.PlayRequest(), "control")
    assert caught.type is kind
