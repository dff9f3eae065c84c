"""Copies a build's compile_commands.json to a folder for clang-tidy, and prints its files.

Each C or C++ file keeps its first command, without the flags that only gcc knows.
"""

import json
import os
import re
import sys
from pathlib import Path

GCC_ONLY = re.compile(
    r" (-f[a-z-]*(loop|interposition|cx-|single-precision|data-races)\S*|-mmemset\S*|--param=\S*)"
)

# The analyser follows each function for so many steps. Its own default is 225,000, which makes the
# lint far slower. A test or an example is a long line of checks that always uses them all, so it
# gets fewer.
PRODUCT_STEPS = int(os.environ.get("ANALYSER_STEPS", "12000"))
OTHER_STEPS = PRODUCT_STEPS // 8
ROOT = Path(__file__).resolve().parent.parent
PRODUCT = ("src", "command", "bindings")


def command_for(entry: dict[str, str]) -> str:
    is_product = any(Path(entry["file"]).is_relative_to(ROOT / folder) for folder in PRODUCT)
    steps = PRODUCT_STEPS if is_product else OTHER_STEPS
    limit = f" -Xclang -analyzer-config -Xclang max-nodes={steps}"
    # With optimisation, each of these files expands the same macros for three instruction sets.
    level = " -O0" if Path(entry["file"]).is_relative_to(ROOT / "src/loops/formulas") else ""
    return GCC_ONLY.sub("", entry["command"]) + limit + level


build, target = (Path(folder, "compile_commands.json") for folder in sys.argv[1:])
entries = {
    entry["file"]: entry | {"command": command_for(entry)}
    for entry in reversed(json.loads(build.read_text()))
    if not entry["file"].lower().endswith(".f90")
}
target.write_text(json.dumps(list(entries.values())))
print(*sorted(entries), sep="\0", end="")
