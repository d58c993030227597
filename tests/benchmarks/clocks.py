"""CPU clocks of other processes."""

import time

import psutil


def cpu_s(pid):
    """To the nanosecond, where /proc counts in ticks of 10 ms. This is Linux's `clock_getcpuclockid`."""
    return time.clock_gettime(~pid << 3 | 2)


def family_cpu_s():
    """Of this process and its living descendants."""
    return time.process_time() + sum(cpu_s(child.pid) for child in psutil.Process().children(recursive=True))
