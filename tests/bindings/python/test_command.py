import json
import os
import platform
import subprocess
import sys
import sysconfig

import pytest

SCRIPT = """
import sys, threading
import numpy as np
import sibling

thread = threading.Thread(target=np.empty, args=(3 << 20, np.uint8))
thread.start()
thread.join()
print(__name__, sys.argv[1:], sibling.VALUE)
sys.exit(3)
"""


def run(*arguments, **environment):
    command = [sys.executable, "-m", "ebbpool", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def test_script_runs_as_it_would_alone_and_its_threads_are_cached(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    (tmp_path / "sibling.py").write_text("VALUE = 7")
    result = run(tmp_path / "script.py", "-m", "--help")
    assert (result.returncode, result.stdout) == (3, "__main__ ['-m', '--help'] 7\n")
    assert "ebbpool: cache on cpu, mode fast\n  0 B used, 3 MiB peak" in result.stderr


def test_module_runs_and_a_failure_still_reports(tmp_path):
    (tmp_path / "failing.py").write_text("1 / 0")
    result = run("-m", "failing", PYTHONPATH=str(tmp_path), EBB_MODE="track")
    assert result.returncode == 1
    assert "ZeroDivisionError" in result.stderr
    assert "mode track" in result.stderr


def test_mistakes_get_a_message_and_no_traceback():
    for result, text in [
        (run(), "name the script"),
        (run("absent.py"), "no file 'absent.py'"),
        (run("-m", "absent"), "no module to run in 'absent'"),
        (run(__file__, EBB_MODE="quick"), "fast, track, check or off"),
    ]:
        assert result.returncode == 2
        assert text in result.stderr
        assert "Traceback" not in result.stderr


LATE = """
import atexit, os, pickle, sys

class Kept:
    pass

atexit.register(lambda: pickle.dumps(Kept()))
print(__file__, sys.argv[0], sys.path[0], __package__, flush=True)
if os.fork() == 0:
    sys.exit()
os.wait()
"""


def test_program_sees_what_python_would_show_it(tmp_path, monkeypatch):
    (tmp_path / "tool").mkdir()
    (tmp_path / "tool" / "__main__.py").write_text(LATE)
    monkeypatch.chdir(tmp_path)
    for arguments in [["tool/__main__.py"], ["tool"], ["-m", "tool"]]:
        result = run(*arguments)
        assert result.stdout == subprocess.check_output([sys.executable, *arguments], text=True)
        assert result.stderr.startswith("ebbpool: cache")
        assert result.stderr.count("\n") == 3


WORKERS = """
import multiprocessing, sys
import numpy as np

if __name__ == "__main__":
    worker = multiprocessing.get_context(sys.argv[1]).Process(target=np.ones, args=(1 << 20,))
    worker.start()
    worker.join()
"""


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_it_says_when_workers_were_not_cached(tmp_path, method):
    (tmp_path / "workers.py").write_text(WORKERS)
    result = run(tmp_path / "workers.py", method)
    assert ("use: ebbpool run python" in result.stderr) == (method != "fork")


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="ebbpool run needs glibc")
def test_the_installed_command_serves_a_spawned_worker(tmp_path):
    (tmp_path / "workers.py").write_text(WORKERS)
    ebbpool = os.path.join(sysconfig.get_path("scripts"), "ebbpool")
    command = [ebbpool, "run", sys.executable, tmp_path / "workers.py", "spawn"]
    environment = os.environ | {"EBB_REPORT": "json"}
    reports = subprocess.run(command, capture_output=True, env=environment, check=True).stderr
    assert max(json.loads(line)["peak_bytes"] for line in reports.splitlines()) > 8 << 20
