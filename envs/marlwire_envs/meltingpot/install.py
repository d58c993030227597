"""Installs the `meltingpot` extra and Melting Pot's substrates into this Python, in about 20 MB.

dm-meltingpot is not in the extra because it declares 2.8 GB of libraries that only its bots need.
"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement
from packaging.tags import sys_tags

from marlwire.errors import BadInput

MELTING_POT = "dm-meltingpot==2.4.1"
"""Pinned, since its internal modules are used."""
MODULES = ("meltingpot", "dmlab2d", "absl", "tree", "immutabledict", "ml_collections")
PYTHONS = ("cp311", "cp312", "cp313", "cp314")
PLATFORMS = ("manylinux_2_35_x86_64", "manylinux_2_35_aarch64", "macosx_15_0_x86_64", "macosx_15_0_arm64")
UNSUPPORTED = "its engine, dmlab2d, needs CPython 3.11 to 3.14 on Linux with glibc 2.35+ or on macOS 15+"


def supported() -> bool:
    """Whether dmlab2d has a wheel for this Python."""
    return any(tag.abi in PYTHONS and tag.platform in PLATFORMS for tag in sys_tags())


def require() -> None:
    if all(map(find_spec, MODULES)):
        return
    if not supported():
        raise BadInput(f"Melting Pot cannot run here: {UNSUPPORTED}")
    raise BadInput(f"Melting Pot is not installed; run: {shlex.quote(sys.executable)} -m {__name__}")


def main() -> int:
    if not supported():
        print(f"Skipping Melting Pot: {UNSUPPORTED}.")
        return 0
    wanted = map(Requirement, metadata.requires("marlwire") or ())
    extra = [
        f"{r.name}{r.specifier}" for r in wanted if r.marker and r.marker.evaluate({"extra": "meltingpot"})
    ]
    pip = [sys.executable, "-m", "pip", "install", "-q"]
    with tempfile.TemporaryDirectory() as folder:
        # The build downloads the bots' weights unless their archive is in TMPDIR, so it gets an empty one.
        # A wheel without bots must not stay in pip's cache.
        Path(folder, "assets").mkdir()
        shutil.make_archive(f"{folder}/meltingpot-assets-2.3.0", "gztar", folder, "assets")
        lean = [*pip, "--no-deps", "--no-cache-dir", MELTING_POT]
        return subprocess.call([*pip, *extra]) or subprocess.call(lean, env=os.environ | {"TMPDIR": folder})


if __name__ == "__main__":
    sys.exit(main())
