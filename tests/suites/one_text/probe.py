"""Builds a tree of kernel files as a user would, and runs it on the CPU and on $DEVICE.

The tree's probe.h must lead to a kernel `probe`, which fills an array of integers.
"""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).parent
DEVICE = os.environ["DEVICE"]
LIBRARY = os.environ["LIBRARY_FOLDER"]
C = (os.environ["CC"], "-xc")
CPP = (os.environ["CXX"], "-xc++")


def embed(name):
    return f'#include <ebbpool/kernel.h>\nEBB_KERNEL_FILE("{name}");\n'


def kernel(body):
    return f"\nEBB_KERNEL(probe, (i), EBB_ARRAY(int64_t, 1) out) {{\n{body}\n}}\n"


def giving(*expressions):
    return kernel("\n".join(f"ebb_at(out, {n}) = {each};" for n, each in enumerate(expressions)))


def alone(text):
    return {"probe.h": embed("probe.h") + text}


class ProbeTest(unittest.TestCase):
    def runs(self, files, count, flags=(), compiler=C, beside_sources=False):
        with tempfile.TemporaryDirectory() as folder:
            for name, text in files.items():
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_bytes(text.encode())
            shutil.copy(HERE / "main.c", folder)
            command = [*compiler, "-w", "-I.", *flags, f"-I{HERE.parents[2]}/include"]
            # Intel's driver cannot load beside a libstdc++ that is older than its own.
            command += ["-static-libstdc++"]
            command += ["main.c", f"-L{LIBRARY}", f"-Wl,-rpath,{LIBRARY}", "-lebbpool", "-lm"]
            subprocess.run(command, cwd=folder, check=True)
            return [
                subprocess.run(
                    [f"{folder}/a.out", device, str(count)],
                    cwd=folder if beside_sources else None,
                    capture_output=True,
                    text=True,
                )
                for device in ("cpu", DEVICE)
            ]

    def check_gives(self, files, values, printed=(), **build):
        expected = [*printed, *map(str, values)]
        for run in self.runs(files, len(values), **build):
            assert run.stdout.splitlines() == expected, f"{run}, and not {expected}"

    def check_agrees_with_cpu(self, files, count):
        on_cpu, on_device = self.runs(files, count)
        assert len(on_cpu.stdout.splitlines()) == count, on_cpu
        assert on_device.stdout == on_cpu.stdout, (on_cpu, on_device)

    def check_refused(self, files, message, **build):
        on_cpu, on_device = self.runs(files, 1, **build)
        assert on_cpu.returncode == 0, on_cpu
        assert on_device.returncode == 1, on_device
        assert message in on_device.stderr, on_device

    def check_each_refused(
        self, text, cases, definition="EBB_KERNEL(NAME, (i), ", devices=(DEVICE,)
    ):
        """One build tries many kernels. A case is a body, and a part of its refusal or None."""
        names = [f"case_{number}" for number in range(len(cases))]
        for name, body in zip(names, cases, strict=True):
            text += f"\n{definition.replace('NAME', name)}EBB_ARRAY(int64_t, 1) out) {{\n{body}\n}}"
        text += "\n#define CASES " + " ".join(f"CASE({name})" for name in names) + "\n"
        for device, run in zip(("cpu", DEVICE), self.runs(alone(text), 1), strict=True):
            answers = run.stdout.split("\0")[:-1]
            for (body, message), answer in zip(cases.items(), answers, strict=True):
                is_refused = message and device in devices
                with self.subTest(body, device=device):
                    assert message in answer if is_refused else answer == "", answer
