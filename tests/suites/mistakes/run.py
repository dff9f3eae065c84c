"""Makes one mistake at a time in a right program, and reads what the compilers say about it.

usage: run.py quick|all [--show] [CASE...]

The first error must have the case's words, and the whole output must be short. `quick` gives every
third case to one of the compilers, in turn. `all` gives every case to each.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from cases import CASES, EVERYWHERE, RIGHT, WORDY

HERE = Path(__file__).resolve().parent
INCLUDE = HERE.parents[2] / "include"
GCC = os.environ.get("CC", "gcc")
COMPILERS = {
    "gcc": [GCC, "-xc", "-std=c11"],
    "clang++": ["clang", "-xc++", "-std=c++11"],
    "clang": ["clang", "-xc", "-std=c11"],
    "g++": [GCC, "-xc++", "-std=c++11"],
}
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror"]
MAX_LINES = 29


def compile_with(compiler, kernels, main, flags=()):
    with tempfile.TemporaryDirectory() as work:
        Path(work, "kernels.h").write_text(kernels)
        Path(work, "main.c").write_text(main)
        command = [*COMPILERS[compiler], "-fsyntax-only", f"-I{INCLUDE}", *flags, "main.c"]
        environment = {**os.environ, "LC_ALL": "C"}
        ended = subprocess.run(
            command, cwd=work, env=environment, capture_output=True, text=True, check=False
        )
    return ended.returncode, ended.stderr


def program(changes):
    """The right program's two files, after replacing each text of `changes` by the next."""
    files = [(HERE / name).read_text() for name in RIGHT]
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert any(old in text for text in files), f"the right program lacks {old}"
        files = [text.replace(old, new) for text in files]
    return files


def fault_in(output, words, must_be_short):
    first = re.search(r"error: .*", output)
    if not first:
        return "no error"
    if not re.search(words, first.group()):
        return f"the first error lacks: {words}"
    if must_be_short and len(output.splitlines()) > MAX_LINES:
        return "too many lines"
    return None


def check_right_program(compiler):
    # With gcc's warnings about the macros themselves, which users do not see.
    flags = [*WARNINGS, "-DEBB_INTERNAL_SHOW_EXPANSIONS"]
    status, output = compile_with(compiler, *program([]), flags)
    print(f"the right program, {compiler}: {'FAILED' if status else 'compiles'}\n{output}", end="")
    return status == 0


def check_mistake(name, compiler, shows):
    words, *changes = CASES[name]
    _, output = compile_with(compiler, *program(changes))
    fault = fault_in(output, words, compiler not in WORDY.get(name, ()))
    print(f"{name}, {compiler}: {len(output.splitlines())} lines", f"FAILED: {fault}" * bool(fault))
    if fault or shows:
        print(*output.splitlines()[: 2 * MAX_LINES], sep="\n")
    return not fault


def main(mode, *arguments):
    names = [word for word in arguments if word != "--show"]
    results = [check_right_program(compiler) for compiler in COMPILERS if not names]
    for number, name in enumerate(names or CASES):
        for turn, compiler in enumerate(COMPILERS):
            is_its_turn = number % (3 * len(COMPILERS)) == 3 * turn
            if mode == "all" or name in EVERYWHERE or is_its_turn:
                results.append(check_mistake(name, compiler, "--show" in arguments))
    return not all(results)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
