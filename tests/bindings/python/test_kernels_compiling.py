"""Compiling kernels, and keeping them on disk."""

import os
import shlex
import subprocess
import sys

import numpy as np
import pytest

import ebbpool
from ebbpool import _kernel_libraries

FILL = "EBB_KERNEL(fill, (i), EBB_ARRAY(double, 1) x) { ebb_at(x, i) = AMOUNT; }\n"
START = '#include <ebbpool/kernel.h>\nEBB_KERNEL_FILE("{}");\n'


def value_of(kernels):
    x = np.zeros(1)
    kernels.fill(1, x)
    return x[0]


class Project:
    """A folder with an awkward name, a cache of its own, and a compiler that counts its runs."""

    def __init__(self, root, monkeypatch):
        self.folder = root / "a b$c #d 100% {\u00e9}"
        self.headers = root / "headers"
        self.cache = root / "cache"
        self.compiler = root / "my compiler"
        self.log = root / "log"
        self.file = self.folder / "fill.h"
        self.folder.mkdir()
        self.headers.mkdir()
        self.log.touch()
        self.file.write_text(START.format("fill.h") + '#include "value.h"\n' + FILL)
        self.set_value(self.headers, 1)
        # What is compiled hardly matters here, so it need not be optimised.
        self.set_compiler(f'exec {os.environ.get("CC") or "cc"} "$@" -O0')
        monkeypatch.setenv("CC", str(self.compiler))
        monkeypatch.setenv("EBB_KERNEL_CACHE", "auto")
        monkeypatch.setenv("EBB_KERNEL_CACHE_FOLDER", str(self.cache))

    def set_value(self, folder, value):
        (folder / "value.h").write_text(START.format("value.h") + f"#define AMOUNT {value}\n")

    def set_compiler(self, command):
        self.command = command
        self.compiler.write_text(f"#!/bin/sh\necho >>{shlex.quote(str(self.log))}\n{command}\n")
        self.compiler.chmod(0o700)

    def load(self, **options):
        return ebbpool.kernels(self.file, include=self.headers, **options)

    def run(self, **options):
        """As a new process would. Gives the kernel's value, and how often it compiled."""
        _kernel_libraries.loaded.clear()
        before = self.compilations()
        return value_of(self.load(**options)), self.compilations() - before

    def compilations(self):
        return self.log.stat().st_size


@pytest.fixture
def project(tmp_path, monkeypatch):
    return Project(tmp_path, monkeypatch)


def test_ranks_that_start_together_leave_one_entry_and_later_runs_compile_nothing(project):
    script = (
        "import sys, numpy, ebbpool\n"
        "assert not {'subprocess', 'ebbpool._c_compiler'} & (sys.modules.keys() - with_numpy)\n"
        "x = numpy.zeros(1)\n"
        "ebbpool.kernels(sys.argv[1], include=sys.argv[2]).fill(1, x)\n"
        "assert x[0] == 1\n"
    )
    start = "import sys, numpy\nwith_numpy = set(sys.modules)\n"
    command = [sys.executable, "-c", start + script, project.file, project.headers]
    ranks = [subprocess.Popen(command) for _ in range(2)]
    assert [rank.wait() for rank in ranks] == [0, 0]
    assert len(list(project.cache.iterdir())) == 1
    assert project.run() == (1, 0)


def test_any_change_to_an_included_file_compiles_again(project):
    assert project.run() == (1, 1)
    header = project.headers / "value.h"
    before = header.stat()
    project.set_value(project.headers, 2)
    os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert value_of(project.load()) == 2  # In the same process too.
    project.set_value(project.folder, 3)  # It hides the other.
    assert project.run() == (3, 1)
    assert project.run() == (3, 0)


def test_kept_kernel_runs_on_a_device_and_its_files_may_come_from_windows(project, s):
    for path in (project.file, project.headers / "value.h"):
        path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert [project.run(), project.run()] == [(1, 1), (1, 0)]
    x = s.zeros(1, np.float64)
    project.load().fill(1, x)
    assert x.numpy()[0] == 1


def test_key_covers_the_settings_the_compiler_and_the_processor(project, monkeypatch):
    assert project.run() == (1, 1)
    assert project.run(settings={"NDEBUG": 1}) == (1, 1)
    assert project.run() == (1, 0)
    project.set_compiler(project.command + " -g0")
    assert project.run() == (1, 1)
    monkeypatch.setattr("ebbpool._c_compiler.processor", lambda: "another")
    assert project.run() == (1, 1)


def test_damaged_entry_is_rebuilt_and_a_shared_folder_is_not_read(project):
    assert project.run() == (1, 1)
    (entry,) = project.cache.iterdir()
    entry.write_bytes(entry.read_bytes()[:-100])
    assert project.run() == (1, 1)
    assert project.run() == (1, 0)
    project.cache.chmod(0o777)
    with pytest.warns(RuntimeWarning, match="another user could write"):
        assert project.run() == (1, 1)


def test_with_the_cache_off_a_process_compiles_once_and_keeps_nothing(project, monkeypatch):
    monkeypatch.setenv("EBB_KERNEL_CACHE", "off")
    assert project.load().fill is project.load().fill
    assert (project.compilations(), project.cache.exists()) == (1, False)


def test_file_that_changes_during_the_compile_is_not_kept(project):
    header = shlex.quote(str(project.headers / "value.h"))
    project.set_compiler(project.command.removeprefix("exec ") + f"; echo >>{header}")
    with pytest.raises(ebbpool.CompileError, match=r"value\.h changed"):
        project.load()
    assert not list(project.cache.iterdir())


def test_compile_error_has_the_users_file_and_line(project):
    project.set_value(project.headers, "1\nint broken = absent;")
    with pytest.raises(ebbpool.CompileError, match="absent") as caught:
        project.load()
    assert (caught.value.filename, caught.value.lineno) == (str(project.headers / "value.h"), 4)


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("\n\n" + FILL, "AMOUNT"),
        ("#include <ebbpool/kernel.h>\r\n\r\n" + FILL.replace("1)", "7)"), "rank 7"),
        ("\n\nEBB_REDUCTION(none, (i), int, EBB_SUM, int n) {}", "return"),
    ],
)
def test_compile_error_in_a_string_has_its_line(project, source, text):
    with pytest.raises(ebbpool.CompileError, match=text) as caught:
        ebbpool.kernels(source=source)
    assert (caught.value.filename, caught.value.lineno) == ("<source>", 3)
    assert source.splitlines()[2] in str(caught.value)


def test_kernel_may_call_nothing_that_is_left_to_the_process(project):
    with pytest.raises(ebbpool.CompileError, match="ebb_version"):
        ebbpool.kernels(source=FILL, settings={"AMOUNT": "ebb_version()"})


def test_lack_of_a_compiler_is_named(monkeypatch):
    monkeypatch.setenv("CC", "absent-compiler -O1; true")
    with pytest.raises(ebbpool.CompileError, match=r"need a C compiler.*'absent-compiler'"):
        ebbpool.kernels(source=FILL)


def test_settings_of_every_kind_reach_a_device_from_a_string(project, monkeypatch, s):
    monkeypatch.chdir(project.headers)
    source = """\ufeff#include "value.h"
        #ifndef ABSENT
        EBB_KERNEL(fill, (i), EBB_ARRAY(REAL, 1) x) {
            const double all[] = {AMOUNT, 1-NEGATIVE, SINGLE, DOUBLE, LOW, FLAG, TWICE(4), LARGE};
            ebb_at(x, i) = all[i];
        }
        #endif // The string ends here."""
    numbers = {"NEGATIVE": np.int8(-128), "SINGLE": np.float32(0.1), "DOUBLE": 0.1, "LOW": -np.inf}
    others = {"FLAG": True, "TWICE(n)": "(2 * (n))", "LARGE": 2**63, "REAL": float, "ABSENT": None}
    kernels = ebbpool.kernels(source=source, settings=numbers | others)
    x = s.zeros(8, np.float64)
    kernels.fill(8, x)
    assert x.numpy().tolist() == [1, 129, float(np.float32(0.1)), 0.1, -np.inf, 1, 8, 2**63]


def test_bounds_check_raises_index_error_with_the_line(project):
    kernels = ebbpool.kernels(source="\n" + FILL, settings={"AMOUNT": 1, "EBB_BOUNDS_CHECK": 1})
    x = np.zeros(4)
    with pytest.raises(IndexError, match=r"<source>:2, index 3"):
        kernels.fill(4, x[:3])
    assert x[3] == 0


@pytest.mark.parametrize(
    ("arguments", "error", "text"),
    [
        ({"source": FILL, "settings": {"AMOUNT": 1, "AMUONT": 2}}, ValueError, "not use.* AMUONT"),
        ({"source": "#define AMOUNT 1\n" + FILL, "settings": {"AMOUNT": 2}}, ValueError, "#ifndef"),
        ({"source": FILL, "settings": {"START": 1}}, ValueError, "another name"),
        ({"source": FILL, "settings": {"count": 1}}, ValueError, "another name"),
        ({"source": FILL, "settings": {"AMOUNT": 1, "SIZE": 1}}, ValueError, "does not use"),
        ({"source": FILL, "settings": {"A B": 1}}, ValueError, "cannot be a setting"),
        ({"source": FILL, "settings": {"AMOUNT": "1\n2"}}, ValueError, "one line"),
        ({"source": FILL, "settings": {"AMOUNT": [1]}}, TypeError, "Give a real number"),
        ({"source": FILL, "settings": {"AMOUNT": 2**64}}, OverflowError, "AMOUNT"),
        ({"source": ""}, ValueError, "defines no kernel"),
        ({"file": "absent.h"}, FileNotFoundError, r"absent\.h"),
        ({"file": FILL}, ValueError, "source="),
        ({"file": "fill.h", "source": FILL}, TypeError, "either"),
    ],
)
def test_wrong_request_is_refused_with_the_cure(project, arguments, error, text):
    with pytest.raises(error, match=text):
        ebbpool.kernels(**arguments)
