"""Fails if the files of one folder of src call each other in a circle.

usage: check_cycles.py BUILD FOLDER...

It reads the objects' symbols, so it also sees shared variables, and calls from inline functions.
"""

import subprocess
import sys
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def object_of(build: Path, source: Path) -> Path:
    name = f"{source.relative_to(ROOT)}.o"
    for target in ("ebbpool_objects", "ebbpool_static"):
        path = build / "CMakeFiles" / f"{target}.dir" / name
        if path.exists():
            return path
    sys.exit(f"{name} is not in {build}. Build the static library first")


def symbols(path: Path, option: str) -> set[str]:
    listing = subprocess.check_output(["nm", "-g", option, path], text=True)
    return {line.split()[-1] for line in listing.splitlines()}


def find_circle(build: Path, folder: str) -> str | None:
    sources = sorted((ROOT / "src" / folder).glob("*.c"))
    if not sources:
        sys.exit(f"src/{folder} has no sources")
    defined = {each.name: symbols(object_of(build, each), "--defined-only") for each in sources}
    needed = {each.name: symbols(object_of(build, each), "-u") for each in sources}
    uses = {file: [each for each in defined if needed[file] & defined[each]] for file in needed}
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        return "\n".join(
            f"src/{folder}/{user} uses {', '.join(sorted(needed[user] & defined[used]))} of {used}"
            for user, used in pairwise(circle)
        )
    return None


def main() -> None:
    build, *folders = sys.argv[1:]
    circles = [circle for folder in folders if (circle := find_circle(Path(build), folder))]
    if circles:
        sys.exit("\n\n".join(circles))


if __name__ == "__main__":
    main()
