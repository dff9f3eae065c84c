"""Compiles the code in the README and the docs, runs what is a whole program, and follows links.

Usage: check_docs.py BUILD_FOLDER. Python blocks are run by tests/bindings/python, and CMake
blocks by the test of installing. A C block that starts with a comment such as /* smooth.h */ is
that header.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
NOT_COMPILED_HERE = {"", "sh", "python", "cmake"}
WARNINGS = ["-Wall", "-Wextra", "-Werror", "-Wno-unused"]
COMPILERS = {
    "c": ("c", ["cc", "-std=c11", "-fopenmp", *WARNINGS, "-include", "ebbpool.h"]),
    "cpp": ("cpp", ["c++", "-std=c++17", *WARNINGS]),
    "cuda": ("cu", ["nvcc", "-std=c++17", "-include", "ebbpool.h"]),
    "fortran": ("f90", ["gfortran", "-std=f2008", "-fopenmp", *WARNINGS]),
}


def broken_links(page: Path) -> Iterator[str]:
    for link in re.findall(r"\]\(([^)]+)\)", BLOCK.sub("", page.read_text())):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        headings = (
            re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor and target.is_file() else []
        )
        anchors = [
            re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
        ]
        if not target.exists() or (anchor and anchor not in anchors):
            yield f"the link to {link} leads nowhere"


def faults_in_code(page: Path, build: Path, work: Path) -> Iterator[str]:
    folders = [work, ROOT / "include", ROOT / "bindings/cpp", build / "bindings/fortran/modules"]
    for language, code in BLOCK.findall(page.read_text()):
        if language in NOT_COMPILED_HERE:
            continue
        suffix, compiler = COMPILERS[language]
        if header := re.match(r"/\* (\w+\.h) \*/", code):
            (work / header[1]).write_text(code)
            code = f'#include "{header[1]}"\n'
        (work / f"block.{suffix}").write_text(code)
        command = [*compiler, *(f"-I{folder}" for folder in folders), f"block.{suffix}"]
        link = [f"-L{build}", f"-Wl,-rpath,{build}", "-lebbpool"]
        steps = [command + link, ["./a.out"]] if "int main(" in code else [[*command, "-c"]]
        for step in steps:
            result = subprocess.run(step, cwd=work, capture_output=True, text=True)
            if result.returncode != 0:
                yield f"{step[0]} failed on:\n{code}{result.stderr}"
                break


def main() -> None:
    if absent := [command[0] for _, command in COMPILERS.values() if not shutil.which(command[0])]:
        sys.exit(f"These compilers are not on the PATH: {', '.join(absent)}")
    faults = []
    for page in PAGES:
        with tempfile.TemporaryDirectory() as work:
            found = list(broken_links(page))
            if page.name != "reference.md":
                found += faults_in_code(page, Path(sys.argv[1]).resolve(), Path(work))
        faults += [f"{page.relative_to(ROOT)}: {fault}" for fault in found]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
