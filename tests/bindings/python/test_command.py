import os
import subprocess
import sys

SCRIPT = """
import sys, threading
import numpy as np
import sibling

thread = threading.Thread(target=np.ones, args=(3 << 20, np.uint8))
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
