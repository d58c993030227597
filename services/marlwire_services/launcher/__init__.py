"""Services as processes on this machine."""

import os

TUNING = {
    # Handler threads ignore torch.set_num_threads, and a small network is many times slower on several.
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # Without these, glibc maps and zeroes fresh pages for every batch.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**26),
    "MALLOC_ARENA_MAX": "1",
    "GRPC_ENABLE_FORK_SUPPORT": "0",
    "PYGAME_HIDE_SUPPORT_PROMPT": "1",
}
"""The environment variables of a service. They take effect only before the libraries load."""


def tune_this_process() -> None:
    for name, value in TUNING.items():
        os.environ.setdefault(name, value)
