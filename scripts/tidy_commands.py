"""Copies a build's compile_commands.json to a folder for clang-tidy, and prints its files.

Each C or C++ file keeps its first command, without the flags that only gcc knows.
"""

import json
import re
import sys
from pathlib import Path

GCC_ONLY = re.compile(
    r" (-f[a-z-]*(loop|interposition|cx-|single-precision|data-races)\S*|-mmemset\S*|--param=\S*)"
)

build, target = (Path(folder, "compile_commands.json") for folder in sys.argv[1:])
entries = {
    entry["file"]: entry | {"command": GCC_ONLY.sub("", entry["command"])}
    for entry in reversed(json.loads(build.read_text()))
    if not entry["file"].lower().endswith(".f90")
}
target.write_text(json.dumps(list(entries.values())))
print(*sorted(entries), sep="\0", end="")
