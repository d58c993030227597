"""What the chart's tests share, with a cluster and without."""

import subprocess

from support import ROOT, command, options

CHART = ROOT / "charts/marlwire"


def output(*arguments, **popen):
    """What a program prints. It must succeed."""
    result = subprocess.run(list(map(str, arguments)), capture_output=True, timeout=900, **popen)
    assert result.returncode == 0, (result.stderr + result.stdout).decode()
    return result.stdout


def values(method, settings, *arguments):
    """What `marlwire values` prints."""
    result = command("values", method, *options(settings), *arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout
