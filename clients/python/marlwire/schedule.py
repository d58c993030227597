"""When each site's uplink and downlink is next free, in a file that the callers on one machine share."""

import contextlib
import fcntl
import hashlib
import mmap
import os
import stat
import struct
import time
import weakref
from collections.abc import Iterator
from pathlib import Path

from marlwire.errors import BadInput

MARK = b"marlwire links 1"
SLOT = struct.Struct("<16sd")
"""The digest of a lane's name, and the time at which it is free."""
SIZE = len(MARK) + 1024 * SLOT.size
BLANK = MARK.ljust(SIZE, b"\0")
LOCK_TRIES = 200


class Schedule:
    """With no `path`, it is this process's own."""

    def __init__(self, path: str = "") -> None:
        self.path, self._file = path, _open(path) if path else None
        self._table = bytearray(BLANK) if self._file is None else mmap.mmap(self._file, SIZE)
        self._offsets: dict[str, int] = {}
        if self._file is not None:
            weakref.finalize(self, os.close, self._file)

    def book(self, lane: str, now: float, seconds: float) -> tuple[float, float]:
        """The start and the end of the lane's next free stretch of that length."""
        with self._locked():
            offset = self._offsets.get(lane) or self._offsets.setdefault(lane, self._find(lane))
            digest, free_at = SLOT.unpack_from(self._table, offset)
            start = max(now, free_at)
            SLOT.pack_into(self._table, offset, digest, start + seconds)
        return start, start + seconds

    def _find(self, lane: str) -> int:
        digest = hashlib.blake2b(lane.encode(), digest_size=16).digest()
        for offset in range(len(MARK), SIZE, SLOT.size):
            held, free_at = SLOT.unpack_from(self._table, offset)
            if held in (digest, bytes(16)):
                SLOT.pack_into(self._table, offset, digest, free_at)
                return offset
        raise BadInput("an emulated network has at most 512 sites")

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        if self._file is None:
            yield
            return
        # A process that hangs with the lock must not hang the others; at worst two bookings overlap.
        for _ in range(LOCK_TRIES):
            with contextlib.suppress(BlockingIOError):
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            time.sleep(1e-4)
        try:
            yield
        finally:
            fcntl.flock(self._file, fcntl.LOCK_UN)


def create(path: Path) -> None:
    """Replaces what a killed run has left there."""
    path.unlink(missing_ok=True)
    path.touch(0o600, exist_ok=False)
    path.write_bytes(BLANK)


def _open(path: str) -> int:
    """The path comes over the wire, so only a file that `create` has made is ever written."""
    with contextlib.suppress(OSError, ValueError):
        seen = os.lstat(path)
        if stat.S_ISREG(seen.st_mode) and (seen.st_size, seen.st_uid) == (SIZE, os.geteuid()):
            file = os.open(path, os.O_RDWR | os.O_NOFOLLOW | os.O_NONBLOCK)
            if os.path.samestat(seen, os.fstat(file)) and os.read(file, len(MARK)) == MARK:
                return file
            os.close(file)
    raise BadInput(f"{path!r} is not the link schedule of a run on this machine")
