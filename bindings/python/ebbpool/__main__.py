"""Runs a script or a module with NumPy's allocations cached, and prints the cache's report."""

import argparse
import atexit
import builtins
import importlib.util
import os
import pkgutil
import sys
import threading
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType, ModuleType

from . import Cache, cached, global_cache

# Each of these modules is imported only when it is about to start a new interpreter.
_WORKER_STARTERS = (".popen_spawn_posix", ".popen_forkserver", ".popen_loky_posix")


def _load_spec(spec: ModuleSpec | None, target: str) -> tuple[ModuleType, CodeType]:
    get_code = getattr(spec and spec.loader, "get_code", None)
    code = get_code(spec.name) if spec and get_code else None
    if not spec or not code:
        raise ImportError(f"there is no module to run in {target!r}")
    return importlib.util.module_from_spec(spec), code


def _load_module(name: str) -> tuple[ModuleType, CodeType]:
    spec = importlib.util.find_spec(name)
    if spec and spec.submodule_search_locations is not None:
        spec = importlib.util.find_spec(f"{name}.__main__")
    module, code = _load_spec(spec, name)
    sys.argv[0] = module.__file__ or name
    return module, code


def _load_script(path: str) -> tuple[ModuleType, CodeType]:
    if not os.path.exists(path):
        raise ImportError(f"there is no file {path!r}")
    whole = os.path.abspath(path)
    importer = pkgutil.get_importer(whole)  # Of a folder or a zip file.
    if not getattr(sys.flags, "safe_path", sys.flags.isolated):
        sys.path[0] = whole if importer else os.path.dirname(os.path.realpath(path))
    if importer:
        return _load_spec(importer.find_spec("__main__"), path)
    module = ModuleType("__main__")
    module.__file__ = whole
    module.__loader__ = loader = SourceFileLoader("__main__", whole)
    return module, loader.source_to_code(loader.get_data(whole), whole)


def _cache_new_threads() -> None:
    def enter(frame: object, event: str, argument: object) -> None:
        # The first call is of the thread's run(). Earlier events are outside the thread's context.
        if event == "call":
            sys.setprofile(None)
            cached().__enter__()

    # A profiler's hook is the one thing that Python runs at the start of each thread.
    threading.setprofile(enter)


def _report(cache: Cache, process: int) -> None:
    if os.getpid() != process:
        return
    print(cache.report(), end="", file=sys.stderr)
    if any(name.endswith(_WORKER_STARTERS) for name in list(sys.modules)):
        print(
            "ebbpool: workers that spawn, forkserver or joblib started were not cached. "
            "To cover them, use: ebbpool run python ...",
            file=sys.stderr,
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m ebbpool",
        usage="%(prog)s [-h] (script | -m module) [arguments ...]",
        description=__doc__,
    )
    parser.add_argument("-m", dest="is_module", action="store_true", help="run a module")
    parser.add_argument("command", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.command:
        parser.error("name the script to run")
    sys.argv = options.command
    try:
        cache = global_cache()
        module, code = (_load_module if options.is_module else _load_script)(sys.argv[0])
    except (ImportError, ValueError) as error:
        parser.error(str(error))

    # For good, unlike with runpy, so that threads and exit handlers still find it.
    vars(module).update(__name__="__main__", __builtins__=builtins)
    sys.modules["__main__"] = module
    _cache_new_threads()
    atexit.register(_report, cache, os.getpid())
    with cached(cache):
        exec(code, vars(module))


if __name__ == "__main__":
    main()
