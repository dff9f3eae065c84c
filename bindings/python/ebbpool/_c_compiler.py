"""Running the user's C compiler on a kernel file, and saying what its result depends on."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from . import _native

OWN_FOLDER = os.path.dirname(_native.__file__)
HEADERS = os.path.join(OWN_FOLDER, "include")

# The vector maths, which is all that a kernel's loops call of the library. With its own copy, a
# kernel needs no symbol of any libebbpool that the process may have.
MATHS = os.path.join(OWN_FOLDER, "lib", "libebbpool_maths.a")

# Not -march=native, with which gcc 12 gives a complex product other bits in a loop's tail. The
# fast loops use AVX2 anyway.
COMPILE_FLAGS = (
    "-O2 -std=gnu11 -ffp-contract=off -fno-math-errno -DEBB_INTERNAL_LOADABLE "
    "-fPIC -fvisibility=hidden -ffunction-sections -fdata-sections -fdiagnostics-color=never "
    "-Werror=implicit-function-declaration -Werror=return-type -Werror=int-conversion"
)

# The linker drops the header's host code, which may call the library, and leaves nothing undefined.
LINK_FLAGS = (
    "-shared -Wl,-dead_strip"
    if sys.platform == "darwin"
    else "-shared -Wl,--gc-sections,--exclude-libs,ALL,-Bsymbolic,-z,defs -lm -ldl -pthread"
)

NOT_THE_USERS = (OWN_FOLDER + os.sep, "/usr/include/", "/usr/lib/")

INCLUDE_PATH_VARIABLES = ("CPATH", "C_INCLUDE_PATH")
OTHER_VARIABLES = ("LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX", "SDKROOT", "DEVELOPER_DIR")


class Request(NamedTuple):
    """What is to be compiled. `name` is a file's absolute path, or what to call the source."""

    name: str
    source: bytes | None
    macros: tuple[tuple[str, str], ...]
    folders: tuple[str, ...]


class Build(NamedTuple):
    library: bytes
    files: dict[str, bytes]  # All that the compiler read.
    probes: dict[str, bool]  # Whether there was a file, wherever it may have looked for one.


def compile_error(
    message: str, filename: str | None = None, lineno: int | None = None
) -> _native.CompileError:
    error = _native.CompileError(message)
    error.filename, error.lineno = filename, lineno
    return error


def compiler_words() -> list[str]:
    chosen = os.environ.get("CC", "").strip()
    try:
        words = [chosen] if shutil.which(chosen) else shlex.split(chosen or "cc")
    except ValueError as error:
        raise compile_error(f"CC is {chosen!r}, which is no command: {error}") from None
    if not shutil.which(words[0]):
        raise compile_error(
            f"kernels need a C compiler, and there is no program {words[0]!r}. Install gcc or "
            "clang, or set CC to one. ebbpool.evaluate needs none"
        )
    return words


def command_for(request: Request) -> list[str]:
    """All but the names of the outputs."""
    return [
        *compiler_words(),
        *COMPILE_FLAGS.split(),
        *(f"-I{folder}" for folder in (HEADERS, *request.folders)),
        *(f"-D{name}={value}" for name, value in request.macros),
        *(["-include", request.name] if request.source is None else []),
        *("-x", "c", "-", "-x", "none", MATHS),
        *LINK_FLAGS.split(),
    ]


def processor() -> object:
    """CC may say -march=native, and machines may share a home."""
    traits = ("vendor_id", "model name", "flags", "CPU implementer", "CPU part", "Features")
    try:
        with open("/proc/cpuinfo", errors="replace") as listing:
            first = listing.read(8192).partition("\n\n")[0]
    except OSError:
        return tuple(os.uname())
    return os.uname().machine, [line for line in first.splitlines() if line.startswith(traits)]


def programs() -> Iterator[object]:
    """In "ccache gcc" there are two."""
    for path in filter(None, map(shutil.which, compiler_words())):
        facts = os.stat(path)
        yield os.path.realpath(path), facts.st_size, facts.st_mtime_ns


def key_for(request: Request) -> str:
    """All that decides the library, but for the files and the probes of its Build."""
    variables = [os.environ.get(name) for name in INCLUDE_PATH_VARIABLES + OTHER_VARIABLES]
    return ascii((request, command_for(request), list(programs()), variables, processor()))


def read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def prerequisites(rule: bytes) -> list[str]:
    """The paths in a rule for make, as -MD writes it."""
    words = re.findall(r"(?:\\[ \t#]|\S)+", os.fsdecode(rule).replace("\\\n", " "), re.ASCII)
    paths = (re.sub(r"\\([ \t#])", r"\1", word).replace("$$", "$") for word in words[1:])
    return [path for path in paths if path not in ("-", "<stdin>")]


def probes_for(request: Request, files: Mapping[str, bytes]) -> dict[str, bool]:
    """A header that appears at one of these paths may hide one that the compiler read."""
    folders = list(request.folders)
    for variable in filter(os.environ.get, INCLUDE_PATH_VARIABLES):
        folders += os.environ[variable].split(os.pathsep)
    paths: set[str] = set()
    for includer, text in (("", request.source or b""), *files.items()):
        for bracket, name in re.findall(rb'include[\w \t(]*(["<])([^">\n\0]+)', text):
            beside = [os.path.dirname(includer)] if bracket == b'"' else []
            paths.update(os.path.join(folder, os.fsdecode(name)) for folder in beside + folders)
    return {path: os.path.isfile(path) for path in paths}


def source_line(source: bytes, wanted: int) -> str:
    found, number = "", 1
    for line in source.decode().split("\n"):
        found = line if number == wanted else found
        renumbering = re.fullmatch(r"#line (\d+)", line)
        number = int(renumbering[1]) if renumbering else number + 1
    return found


def error_from(log: str, request: Request) -> _native.CompileError:
    """Its place is the first one, from the first error on, that is in the user's own code."""
    first_error = re.search(r"^.*:\d+: (fatal )?error:", log, re.MULTILINE)
    start = first_error.start() if first_error else 0
    places = re.findall(
        r"^(?:In file included from | +from )?(\S.*?):(\d+)[:,]", log[start:] + log[:start], re.M
    )
    filename, number = next(
        ((path, int(line)) for path, line in places if not path.startswith(HEADERS)), (None, None)
    )
    message = f"cannot compile {request.name}:\n{log[start:].rstrip()}"
    if filename == request.name and number:  # gcc quotes only what it can read from a file.
        quoted = source_line(request.source or b"", number)
        message += "" if quoted in message else f"\n{number:5} | {quoted}"
    return compile_error(message, filename, number)


def macro_names(request: Request) -> list[str]:
    return [declared.partition("(")[0] for declared, _ in request.macros]


def is_for_headers(macro: str) -> bool:
    return macro.startswith(("EBB_", "_")) or macro == "NDEBUG"


def check_macros_spare_the_headers(request: Request, log: str) -> None:
    """For a failed build. The compiler quotes the lines of ours that a setting has broken."""
    first_error = re.search(r"^(.*?):\d+:.*error:.*\n.*", log, re.MULTILINE)
    in_a_setting = re.search(
        r"^<command.line>.*error:.*\n(?:.*\n)?(.*?):\d+:.*note:.*\n.*", log, re.M
    )
    for place in filter(None, (first_error, in_a_setting)):
        for name in macro_names(request):
            if place[1].startswith(NOT_THE_USERS) and re.search(rf"\b{name}\b", place[0]):
                raise ValueError(f"{place[1]} uses the word {name}. Give the setting another name")


def check_macros_took_effect(request: Request, log: str, files: Mapping[str, bytes]) -> None:
    users_own = (text for path, text in files.items() if not path.startswith(NOT_THE_USERS))
    texts = [request.source or b"", *users_own]
    for name in macro_names(request):
        if re.search(rf"warning: [\"']{name}[\"'] (macro )?redefined", log):
            raise ValueError(
                f"the setting {name} would have no effect, since {request.name} defines it. "
                f"Put that definition under #ifndef {name}"
            )
        # A source has been given the declaration, which is no use of the name.
        use = re.compile(rb"(?<!EBB_KERNEL_SETTING\()\b%s\b" % name.encode())
        if not any(map(use.search, files.values() if is_for_headers(name) else texts)):
            raise ValueError(f"{request.name} does not use the setting {name}")


def build(request: Request) -> Build:
    import subprocess  # Only a first run pays for these.
    import tempfile

    with tempfile.TemporaryDirectory(prefix="ebbpool-") as work:
        library, rule = os.path.join(work, "kernels.so"), os.path.join(work, "rule")
        start = os.stat(work).st_ctime_ns
        result = subprocess.run(
            [*command_for(request), "-o", library, "-MD", "-MT", "kernels", "-MF", rule],
            input=b'#line 1 "%s"\n%s' % (os.fsencode(request.name), request.source)
            if request.source is not None
            else b"",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, "LC_ALL": "C"},
        )
        log = result.stdout.decode(errors="replace")
        if result.returncode != 0 or not os.path.exists(rule):
            log = log or f"{result.args[0]} made nothing, and its status was {result.returncode}"
            check_macros_spare_the_headers(request, log)
            raise error_from(log, request)
        files = {path: read(path) for path in (*prerequisites(read(rule)), MATHS)}
        check_macros_took_effect(request, log, files)
        made = Build(read(library), files, probes_for(request, files))
        os.utime(work)
        end = os.stat(work).st_ctime_ns
    # The library might then be of another text than the one that was read here.
    for path in files:
        if start < os.stat(path).st_ctime_ns <= end:
            raise compile_error(f"{path} changed while it was being compiled. Try again", path)
    return made
