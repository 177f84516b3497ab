"""Run a command, and print its seconds, its processors' seconds and its peak memory in GB.

A process starts with its parent's peak memory as its own. So the benchmark, which is large, has
this small script start whatever it measures.
"""

import os
import subprocess
import sys
import time

if __name__ == "__main__":
    started = time.perf_counter()
    process = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    memory = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    print(seconds, usage.ru_utime + usage.ru_stime, memory)
    sys.exit(status > 0)
