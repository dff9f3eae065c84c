"""What the tests of the command share. EBBPOOL and PROGRAMS say where those were built."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

EBBPOOL = Path(os.environ["EBBPOOL"])
PROGRAMS = Path(os.environ["PROGRAMS"])
SOURCES = Path(__file__).parent / "programs"
PATTERNS = PROGRAMS / "patterns"


def run(*command, cwd=None, stdin=None, **environment):
    return subprocess.run(
        command,
        capture_output=True,
        errors="backslashreplace",
        input=stdin,
        cwd=cwd,
        env=os.environ | environment,
        timeout=300,
    )


def ebbpool(*arguments, **options):
    return run(EBBPOOL, *arguments, **options)


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def build(self, source, *flags, name="program"):
        compiler = {".c": "gcc", ".cpp": "g++", ".f90": "gfortran"}[Path(source).suffix]
        subprocess.run([compiler, *flags, SOURCES / source, "-o", self.folder / name], check=True)
        return self.folder / name

    def profile(self, *arguments, status=0, **options):
        path = self.folder / "profile.json"
        self.result = ebbpool("profile", "--json", path, *arguments, **options)
        self.assertEqual(self.result.returncode, status, self.result.stderr)
        return json.loads(path.read_bytes())

    def assert_ends(self, result, status, output=""):
        self.assertEqual((result.returncode, result.stdout), (status, output), result.stderr)
