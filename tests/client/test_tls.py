import codecs
import shutil
from dataclasses import replace

import pytest

import certificates
from marlwire.agent_client import AgentClient
from marlwire.calls import Caller
from marlwire.errors import BadInput, CallFailed
from marlwire.server import Server, Servicer
from marlwire.tls import Tls
from marlwire.v1.meter_pb2 import Endpoint
from support import synchronous


class Bare(Servicer):
    services = ()


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return certificates.make(tmp_path_factory.mktemp("tls"))


async def check(address, tls, deadline_s=30, wanted=True):
    client = AgentClient(Caller(tls=tls, deadline_s=deadline_s), Endpoint(address=address, tls=wanted), None)
    try:
        await client.check_health()
    finally:
        await client.close()


@synchronous
async def test_only_a_callers_certificate_is_answered(folders):
    own, caller = map(Tls.load, folders)
    secure, plain = Server(Bare(), tls=own), Server(Bare())
    for server, tls in (
        (secure, replace(own, authority=caller.authority)),
        (secure, Tls(caller.authority, None, None)),
        (secure, replace(caller, authority=own.authority)),
        (plain, caller),
    ):
        with pytest.raises(CallFailed, match="certificates may be the cause"):
            await check(server.address, tls)
    with pytest.raises(CallFailed, match="certificates may be the cause, as it may want TLS"):
        await check(secure.address, caller, deadline_s=0.3, wanted=False)
    with pytest.raises(BadInput, match="has no certificate"):
        await check(secure.address, None)
    assert not secure.servicer.served.encode(False)
    await check(secure.address, caller)
    await check(plain.address, caller, wanted=False)


@synchronous
async def test_a_certificate_for_another_host_is_refused(folders):
    own, caller = map(Tls.load, folders)
    server = Server(Bare(), host="127.0.0.2", tls=own)
    with pytest.raises(CallFailed, match="certificate for that host"):
        await check(server.address, caller)


@synchronous
async def test_files_saved_on_windows_work(folders, tmp_path):
    for folder in folders:
        for path in shutil.copytree(folder, tmp_path / folder.name).iterdir():
            path.write_bytes(codecs.BOM_UTF8 + path.read_bytes().replace(b"\n", b"\r\n"))
    server = Server(Bare(), tls=Tls.load(tmp_path / "server"))
    await check(server.address, Tls.load(tmp_path / "caller"))
    assert [account.calls for account in server.servicer.served.encode(False)] == [1]


def test_a_broken_folder_names_the_file(folders, tmp_path):
    folder = shutil.copytree(folders[0], tmp_path / "broken")
    shutil.copy(folders[1] / "tls.key", folder)
    with pytest.raises(BadInput, match=r"tls\.key is not the PEM key of tls\.crt"):
        Tls.load(folder)
    (folder / "ca.crt").write_text((folder / "ca.crt").read_text(), "utf-16")
    with pytest.raises(BadInput, match=r"ca\.crt is not a PEM certificate"):
        Tls.load(folder)
    (folder / "tls.crt").unlink()
    with pytest.raises(BadInput, match=r"tls\.crt: No such file"):
        Tls.load(folder)
