"""What this process may use of the machine, container limits included."""

import ctypes
import functools
import locale
import math
import os
import platform
import re
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

MB = 1_000_000
M_ARENA_MAX = -8  # of glibc's malloc.h
CGROUPS = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")


def is_x86() -> bool:
    return platform.machine().lower() in ("x86_64", "amd64")


def cores() -> int:
    """The cores in the CPU affinity, or fewer under a cgroup quota."""
    counts = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    quotas = [*_limits("cpu.max")]
    for quota, period in zip(_limits("cpu/cpu.cfs_quota_us"), _limits("cpu/cpu.cfs_period_us"), strict=False):
        quotas.append(quota + period)
    counts += [max(1, math.floor(quota / period)) for quota, period in quotas]
    return min(counts)


def threads_for(wanted: int) -> int:
    """More threads than cores would only take turns; 0 asks for all."""
    return min(wanted or cores(), cores())


def processor() -> list[str]:
    """What tells one kind of processor from another."""
    return [
        platform.machine(),
        *sorted(set(re.findall(r"^(?:model name|model|CPU part)\s*: (.*)", _cpuinfo(), re.M))),
    ]


def language() -> str:
    """The code of the system's language, such as zh; empty if none is set."""
    variables = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    code = re.match(r"[a-z]{2,3}(?![A-Za-z])", next(filter(None, variables), "") or _users_locale())
    return code[0] if code else ""


def total_memory() -> int:
    limits = [*_limits("memory.max"), *_limits("memory/memory.limit_in_bytes")]
    return min([int(psutil.virtual_memory().total), *(limit for (limit,) in limits)])


def free_memory() -> int:
    return min(int(psutil.virtual_memory().available), total_memory() - used_memory())


def used_memory() -> int:
    """This process's resident bytes."""
    return int(psutil.Process().memory_info().rss)


def release_memory() -> None:
    """Hand freed memory back to the system, which glibc does not do unasked."""
    if libc := glibc():
        libc.malloc_trim(0)


def limit_heaps() -> None:
    """To one a core. glibc would make eight, and each keeps tens of megabytes that it never hands back."""
    if libc := glibc():
        libc.mallopt(M_ARENA_MAX, cores())


def peak_memory() -> int:
    """The most that this process has had resident, in bytes."""
    if sys.platform == "win32":
        return int(psutil.Process().memory_info().peak_wset)
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def wait_for_exit(pid: int) -> None:
    """Of any process. Waiting on its pipe instead would, on Windows, keep libraries from loading."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.1)


@functools.cache
def _users_locale() -> str:
    """Windows sets no variable. The call is deprecated, but nothing else gives a language's code there."""
    with suppress(ValueError), warnings.catch_warnings(action="ignore"):
        return locale.getdefaultlocale(envvars=())[0] or ""
    return ""


@functools.cache
def _cpuinfo() -> str:
    """Only Linux has it."""
    with suppress(OSError):
        return Path("/proc/cpuinfo").read_text()
    return ""


@functools.cache
def glibc() -> ctypes.CDLL | None:
    with suppress(OSError):
        return ctypes.CDLL("libc.so.6", use_errno=True)
    return None


def _limits(name: str) -> Iterator[list[int]]:
    """The numbers in a control file of this process's cgroup and each of its ancestors, where set."""
    group = Path()
    with suppress(OSError):
        for line in MEMBERSHIP.read_text().splitlines():
            if line.startswith("0::/"):
                group = Path(line.removeprefix("0::/"))
    for folder in (group, *group.parents):
        with suppress(OSError):
            words = (CGROUPS / folder / name).read_text().split()
            if words and all(word.isdigit() for word in words):
                yield [int(word) for word in words]
