"""How a process of epivane's own handles memory. The library leaves that to its caller."""

import atexit
import ctypes
import gc
import platform

_LARGEST_REUSED = 8 * 2**20
_M_ARENA_MAX = -8


def set_up_memory() -> None:
    # Walking freshly imported modules, and again at exit, would take a fifth of a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # glibc gives back every array larger than the largest yet freed, and must then ask anew.
    bytes(_LARGEST_REUSED)
    if platform.libc_ver()[0] == "glibc":
        # Each thread would keep what it has freed in an arena of its own.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 2)
