"""How a process of epivane's own handles memory. The library leaves that to its caller."""

import atexit
import ctypes
import gc
import platform

# By `mallopt`'s numbers. Left alone, glibc gives large arrays back only to ask for them anew, and
# each thread keeps what it has freed to itself.
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8
_GLIBC = {_TRIM_THRESHOLD: 256 * 2**20, _MMAP_THRESHOLD: 32 * 2**20, _ARENA_MAX: 2}


def set_up_memory() -> None:
    # Walking freshly imported modules, and again at exit, would take a fifth of a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if platform.libc_ver()[0] == "glibc":
        for option, value in _GLIBC.items():
            ctypes.CDLL(None).mallopt(option, value)
