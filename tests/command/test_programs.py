"""Programs that others wrote give the same output under the command."""

import json
import re
from pathlib import Path

from support import Case, ebbpool, run

INPUTS = Path(__file__).parents[2] / "bench/programs"
ALONE = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class Programs(Case):
    def check(self, command, answer):
        def answers(result):
            self.assertEqual(result.returncode, 0, result.stderr)
            return re.findall(answer, result.stdout)

        expected = answers(run(*command, cwd=self.folder, **ALONE))
        self.assertTrue(expected)
        served = ebbpool("run", *command, cwd=self.folder, EBB_REPORT="json", **ALONE)
        self.assertEqual(answers(served), expected)
        self.assertGreater(json.loads(re.findall("{.*}", served.stderr)[-1])["peak_bytes"], 1 << 20)
        self.assertTrue(self.profile(*command, cwd=self.folder, **ALONE)["sites"])
        self.assertEqual(answers(self.result), expected)

    def test_xtb_in_fortran(self):
        command = ["xtb", INPUTS / "water.xyz", "--grad", "--norestart"]
        self.check(command, r"(?:TOTAL ENERGY|GRADIENT NORM) +(\S+)")

    def test_octave_in_cpp(self):
        self.check(["octave-cli", "--norc", "--no-history", INPUTS / "waves.m"], r".+")
