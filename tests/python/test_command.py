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
        (run(__file__, EBB_MODE="quick"), "fast, track, check or off"),
    ]:
        assert result.returncode == 2
        assert text in result.stderr
        assert "Traceback" not in result.stderr
