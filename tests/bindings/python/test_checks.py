"""Mode check, under NumPy's allocations."""

import os
import signal
import subprocess
import sys

import pytest

START = "import ctypes, ebbpool, numpy; ebbpool.cached().__enter__(); a = numpy.zeros(1000)\n"
OVERRUN = "ctypes.memset(a.ctypes.data + a.nbytes, 1, 8)\n"
DAMAGES = {
    "overrun, then a free": OVERRUN + "del a",
    "overrun, then a resize": OVERRUN + "a.resize(5000, refcheck=False)",
    "write after a free": "address = a.ctypes.data; del a; ctypes.memset(address, 1, 8)\n"
    "for _ in range(3000): numpy.zeros(100_000)",
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_damage_ends_the_program_with_a_message(damage):
    done = subprocess.run(
        [sys.executable, "-c", f"{START}{DAMAGES[damage]}\nprint('unnoticed')"],
        env=os.environ | {"EBB_MODE": "check"},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (done.returncode, done.stdout) == (-signal.SIGABRT, "")
    assert done.stderr.startswith("ebbpool: ")
