"""Prints PUBLIC_NAMES, given the shared library. Fails if it and the headers disagree."""

import ast
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PREAMBLE = """\
# Every name that programs may rely on. CI compares this with the code, and `make reference` writes
# it. CONTRIBUTING.md says when a line may go."""


def code_of(*patterns: str) -> str:
    paths = [path for pattern in patterns for path in sorted(ROOT.glob(pattern))]
    text = "\n".join(path.read_text() for path in paths)
    return re.sub(r"/\*.*?\*/|//[^\n]*", "", text, flags=re.DOTALL)


def public(names: list[str]) -> set[str]:
    return {name for name in names if "internal" not in name.lower()}


def c_names(code: str) -> set[str]:
    fields = [
        f"{struct}.{''.join(field)}"
        for struct, body in re.findall(r"typedef struct (ebb_\w+) \{(.*?)\}", code, re.DOTALL)
        for field in re.findall(r"\(\*(\w+)\)|(\w+)(?:\[\w+\])?;", body)
    ]
    return public(re.findall(r"\b(?:ebb|EBB)_\w+", code) + fields)


def cpp_names() -> Iterator[str]:
    code = code_of("bindings/cpp/ebbpool.hpp")
    code = re.sub(r"namespace internal \{.*?\n\}\s*\n\n", "", code, flags=re.DOTALL)
    classes = re.compile(r"class (\w+)[^{;>]*\{\s*public:(.*?)private:.*?\n\};", re.DOTALL)
    for name, body in classes.findall(code):
        yield f"ebb::{name}"
        for member in re.findall(r"using (\w+)|[ *&](\w+|operator\[\])\(", body):
            if "".join(member) != name:
                yield f"ebb::{name}::{''.join(member)}"
    yield from (f"ebb::{name}" for name in re.findall(r"[ *](\w+)\(", classes.sub("", code)))


def fortran_names() -> Iterator[str]:
    for names in re.findall(r"public :: (.*)", code_of("bindings/fortran/ebbpool.f90.in")):
        yield from names.split(", ")


def python_names() -> Iterator[str]:
    package = ROOT / "bindings/python/ebbpool"
    nodes = [node for path in package.glob("_*.py") for node in ast.parse(path.read_text()).body]
    (exported,) = (
        ast.literal_eval(node.value)
        for node in nodes
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__"
    )
    yield from exported
    for node in nodes:
        for member in node.body if isinstance(node, ast.ClassDef) and node.name in exported else []:
            name = getattr(member, "name", None) or getattr(
                getattr(member, "target", None), "id", "_"
            )
            if isinstance(node, ast.ClassDef) and name[0] != "_":
                yield f"{node.name}.{name}"


def exported_by(library: str) -> set[str]:
    command = ["nm", "--dynamic", "--defined-only", "--format=just-symbols", library]
    return set(subprocess.check_output(command, text=True).split())


def main() -> None:
    headers = code_of("include/**/*.h")
    exported = exported_by(sys.argv[1])
    declared = re.findall(
        r"^EBB_INTERNAL_(?:API|SLOW) [^(;]*?(ebb_\w+)\s*(?:[(;]|__attr)", headers, re.M
    )
    # Macros declare the maths, and tests/suites/loops/maths.c looks for each of its variants.
    exported = {name for name in exported if "ebb_internal_maths_" not in name}
    declared.remove("ebb_internal_thread_block")  # Only Windows has it.
    if odd := exported ^ {name for name in declared if "_lint_" not in name}:
        sys.exit(f"Exported and not declared, or the reverse: {sorted(odd)}")
    reference = (ROOT / "docs/reference.md").read_text()
    if missing := [name for name in c_names(headers) if name.split(".")[-1] not in reference]:
        sys.exit(f"Public, and not in the reference: {sorted(missing)}")

    kinds = {
        "c": c_names(headers),
        "c++": set(cpp_names()),
        "fortran": set(fortran_names()),
        "python": set(python_names()),
        "environment": set(
            re.findall(r'ebb_setting_\w+\("(EBB_\w+)"', code_of("src/**/*.c", "command/*.h"))
        ),
    }
    print(PREAMBLE)
    for kind, names in kinds.items():
        print("", *(f"{kind} {name}" for name in sorted(names)), sep="\n")


if __name__ == "__main__":
    main()
