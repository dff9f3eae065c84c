"""Fails if the files of a folder of src, or of a target of command, call each other in a circle.

usage: check_cycles.py BUILD

It reads the objects' symbols, so it also sees shared variables, and calls from inline functions.
"""

import subprocess
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# The preloaded libraries define these, but a call of one is a call of the C library's interface.
INTERPOSED = {"malloc", "calloc", "realloc", "free", "malloc_usable_size"}


def object_of(build: Path, source: Path) -> Path:
    name = f"{source.relative_to(ROOT)}.o"
    for target in ("ebbpool_objects", "ebbpool_operations", "ebbpool_static"):
        path = build / "CMakeFiles" / f"{target}.dir" / name
        if path.exists():
            return path
    sys.exit(f"{name} is not in {build}. Build the static library first")


def symbols(objects: dict[Path, Path], option: str) -> dict[Path, set[str]]:
    """For each source. One nm reads all the objects, since it is slow to start."""
    command = ["nm", "-A", "-g", option, *map(str, objects.values())]
    lines = subprocess.check_output(command, text=True).splitlines()
    return {
        source: {line.split()[-1] for line in lines if line.startswith(f"{path}:")} - INTERPOSED
        for source, path in objects.items()
    }


def groups(build: Path) -> Iterator[dict[Path, Path]]:
    """Each maps sources to their objects."""
    folders = {source.parent for source in ROOT.glob("src/**/*.c")} - {ROOT / "src/os/windows"}
    for folder in sorted(folders):
        yield {source: object_of(build, source) for source in sorted(folder.glob("*.c"))}
    command = ROOT / "command"
    targets = sorted(build.glob("command/CMakeFiles/*.dir"))
    if not any((target / "main.c.o").exists() for target in targets):
        sys.exit(f"The command is not in {build}. Build it first")
    for target in targets:
        paths = {each: target / f"{each.relative_to(command)}.o" for each in command.rglob("*.c")}
        if built := {source: path for source, path in sorted(paths.items()) if path.exists()}:
            yield built


def find_circle(objects: dict[Path, Path]) -> str | None:
    defined = symbols(objects, "--defined-only")
    needed = symbols(objects, "-u")
    uses = {file: [each for each in defined if needed[file] & defined[each]] for file in needed}
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        return "\n".join(
            f"{user.relative_to(ROOT)} uses {', '.join(sorted(needed[user] & defined[used]))} "
            f"of {used.name}"
            for user, used in pairwise(circle)
        )
    return None


def main() -> None:
    circles = [circle for group in groups(Path(sys.argv[1])) if (circle := find_circle(group))]
    if circles:
        sys.exit("\n\n".join(circles))


if __name__ == "__main__":
    main()
