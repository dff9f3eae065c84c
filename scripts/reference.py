"""Prints docs/reference.md, from the comments and declarations of the public headers."""

import re
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ORDER = [
    "base",
    "scope",
    "pool",
    "dtype",
    "array",
    "wrap",
    "dlpack",
    "device",
    "cache",
    "ops",
    "expressions",
    "blas",
    "primitives",
    "sparse",
    "team",
    "random_state",
    "random",
    "kernel",
    "maths",
    "philox",
]
HEADERS = {f"ebbpool/{name}.h": ROOT / f"include/ebbpool/{name}.h" for name in ORDER} | {
    "ebbpool.hpp": ROOT / "bindings/cpp/ebbpool.hpp"
}
INTRODUCTION = """# API reference

`make reference` writes this page from the headers. `<ebbpool.h>` includes all of them up to
`random.h`. Names that contain `internal` serve the inline path, and programs must not use them. The
[Fortran](fortran.md) and [Python](python.md) interfaces are on their own pages.
"""

# What a reader need not see, and what stands in its place.
NOISE = [
    (r"/\* Internals.*", ""),
    (r"#ifndef EBBPOOL_\w+\n#define EBBPOOL_\w+\n|#include [^\n]*\n(?! \*)", "\n"),
    (r"#ifndef (EBB_\w+)\n(#define \1 [^\n]*)\n#endif", r"\2"),
    (r"/\* (A build for|gcc lets|gcc spills|Other compilers|What the system)[^/]*/\n(?=#if)", ""),
    (r"^#if.*?^#endif\n|^#endif\n", ""),
    (r"namespace internal \{.*\} // namespace internal|^(\} // )?namespace ebb[^\n]*", ""),
    (r"\n\n  private:.*?(?=\n\};)", ""),
    (r"(,\s+)?internal::site where = internal::site\(\)", ""),
    (r"internal::dtype_at", "ebb_dtype"),
    (r"EBB_INTERNAL_(API |ANYWHERE |HIDE_EXPANSIONS\n)", ""),
    (r"^    [^\n]*[ *]internal_\w+;\n", ""),
    (r"\\\n", ""),
    (r"^#define EBB_INTERNAL_[^\n]*\n", ""),
    (r"^(#define \w+(\([^)]*\))?) +[^\n]*(INTERNAL|internal|__)[^\n]*", r"\1"),
    (r"([,(])\n {8,}", r"\1 "),
]


CODE_OR_STAR = re.compile(
    r"`[^`]*`|\b(?:ebb_|EBB_|ebb::|std::)[\w:]*\w(<\w+>|\((?:[^()]|\([^()]*\))*\))?|<[\w/.]+>|\*"
)


def mark_up(found: re.Match[str]) -> str:
    return {"`": found[0], "*": r"\*"}.get(found[0][0], f"`{found[0]}`")


def prose(comment: str) -> str:
    """Markdown for a comment, in which an indented paragraph is code."""
    text = re.sub(r"^/\*+ |\s*\*/$|^ \*(  (?! )| |$)", "", comment, flags=re.MULTILINE)
    paragraphs = []
    for paragraph in text.split("\n\n"):
        if not paragraph.startswith("    "):
            paragraph = CODE_OR_STAR.sub(mark_up, paragraph)
        paragraphs.append(paragraph)
    return "\n\n".join(paragraphs)


def sections(header: Path) -> Iterator[str]:
    text = header.read_text()
    for pattern, replacement in NOISE:
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE | re.DOTALL)
    language = "cpp" if header.suffix == ".hpp" else "c"
    for entry in re.split(r"\n\n+(?=\S)", text.strip()):
        comment, code = (
            re.split(r"(?<=\*/)(?:\n|$)", entry, maxsplit=1) if entry[0] == "/" else ("", entry)
        )
        if code.strip():
            yield f"```{language}\n{code.strip()}\n```"
        if comment:
            yield prose(comment)


def main() -> None:
    print(INTRODUCTION)
    print(" · ".join(f"[{name}](#{re.sub('[/.]', '', name)})" for name in HEADERS))
    for name, header in HEADERS.items():
        print(f"\n## {name}\n")
        print("\n\n".join(sections(header)))


if __name__ == "__main__":
    main()
