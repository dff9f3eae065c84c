import os
import subprocess
import sys

import pytest

import ebbpool

os.environ["EBB_KERNEL_CACHE"] = "off"  # Tests that need it give it a folder of their own.


@pytest.fixture(params=os.environ.get("TEST_DEVICES", "cpu opencl").split())
def device(request):
    if not any(name.startswith(request.param) for name in ebbpool.devices()):
        if os.environ.get("NO_SKIP") == "1":
            pytest.fail(f"there is no {request.param} device")
        pytest.skip(f"there is no {request.param} device")
    return request.param


@pytest.fixture
def s(device):
    with ebbpool.scope(device) as opened:
        yield opened


@pytest.fixture
def two_threads():
    before = ebbpool.set_num_threads(2)
    yield
    ebbpool.set_num_threads(before)


@pytest.fixture
def run_python():
    """Runs a program in a new interpreter, and gives what it prints. It must say nothing else."""

    def run(program, **environment):
        done = subprocess.run(
            [sys.executable, "-c", program],
            env=os.environ | environment,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.strip()

    return run
