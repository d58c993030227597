"""TLS folders, made by the commands that the docs give."""

import re
import subprocess

from support import ROOT


def make(folder):
    """The folders of a server on loopback and of its caller."""
    script = re.search(r"```sh\n(.*?openssl req.*?)```", (ROOT / "docs/security.md").read_text(), re.S)[1]
    subprocess.run(["bash", "-ec", script], cwd=folder, check=True, capture_output=True)
    return folder / "server", folder / "caller"
