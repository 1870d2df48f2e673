"""What this process may use of the machine, container limits included."""

import ctypes
import functools
import math
import os
import platform
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

MB = 1_000_000
CGROUPS = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")
AVX2_SLOWNESS = 1.7  # measured on Zen 3
ARM_SLOWNESS = 10  # a cautious guess, for a Raspberry Pi
USEFUL_CORES = 4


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


def slowness(threads: int) -> float:
    """About how many times longer a network takes here than on two Zen 5 cores. `tune` measures instead."""
    processor = ARM_SLOWNESS if not is_x86() else 1 if "avx512_vnni" in _features() else AVX2_SLOWNESS
    return processor * 2 / min(threads_for(threads), USEFUL_CORES)


def has_block_kernel() -> bool:
    """Without AVX2 or Arm's dot product, onnxruntime expands INT8 blocks to float32 at every run."""
    return not _features() or bool(_features() & {"avx2", "asimddp"})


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
    if libc := _glibc():
        libc.malloc_trim(0)


@functools.cache
def _features() -> set[str]:
    """The processor's, among other words. Only Linux tells."""
    with suppress(OSError):
        return set(Path("/proc/cpuinfo").read_text().split())
    return set()


@functools.cache
def _glibc() -> ctypes.CDLL | None:
    with suppress(OSError):
        return ctypes.CDLL("libc.so.6")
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
