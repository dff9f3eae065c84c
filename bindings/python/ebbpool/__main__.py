"""Runs a script or a module with NumPy's allocations cached, and prints the cache's report."""

import argparse
import atexit
import os
import runpy
import sys
import threading

from . import cached, global_cache


def _cache_new_threads() -> None:
    def enter(*event: object) -> None:
        sys.setprofile(None)
        cached().__enter__()

    # A profiler's hook is the one thing that Python runs at the start of each thread.
    threading.setprofile(enter)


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
    target = options.command[0]
    if not options.is_module and not os.path.exists(target):
        parser.error(f"there is no file {target!r}")
    try:
        cache = global_cache()
    except ValueError as error:
        parser.error(str(error))

    sys.argv = options.command
    _cache_new_threads()
    atexit.register(lambda: print(cache.report(), end="", file=sys.stderr))
    with cached(cache):
        if options.is_module:
            runpy.run_module(target, run_name="__main__", alter_sys=True)
        else:
            if not getattr(sys.flags, "safe_path", sys.flags.isolated):
                sys.path[0] = os.path.dirname(os.path.realpath(target))
            runpy.run_path(target, run_name="__main__")


if __name__ == "__main__":
    main()
