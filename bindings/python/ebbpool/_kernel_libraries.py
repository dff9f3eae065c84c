"""Finding a kernel file's compiled library in this process or on disk, or else building it."""

import hashlib
import marshal
import os
import tempfile
from collections.abc import Mapping
from typing import NamedTuple

from . import _c_compiler, _native
from ._c_compiler import Build, Request
from ._kernel_structs import field_of

MARSHAL_VERSION = 4  # Every Python that shares the folder reads this one.


class Inputs(NamedTuple):
    """What a library was built from, beyond its key."""

    digests: dict[str, bytes]
    probes: dict[str, bool]


# No library is ever unloaded, so each is loaded only once.
loaded: dict[str, tuple[Inputs, list[_native.Kernel]]] = {}


def digests_of(files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {path: hashlib.sha256(text).digest() for path, text in files.items()}


def read_if_unchanged(inputs: Inputs) -> dict[str, bytes] | None:
    try:
        files = {path: _c_compiler.read(path) for path in inputs.digests}
    except OSError:
        return None
    probes = {path: os.path.isfile(path) for path in inputs.probes}
    return files if Inputs(digests_of(files), probes) == inputs else None


def find_on_disk(key: str) -> tuple[Inputs, Build] | None:
    entry = _native.find_on_disk(key)
    if entry is None:
        return None
    library, digests, probes = marshal.loads(entry)
    inputs = Inputs(digests, probes)
    files = read_if_unchanged(inputs)
    return None if files is None else (inputs, Build(library, files, probes))


def build_and_keep(key: str, request: Request) -> tuple[Inputs, Build]:
    build = _c_compiler.build(request)
    inputs = Inputs(digests_of(build.files), build.probes)
    _native.keep_on_disk(key, marshal.dumps((build.library, *inputs), MARSHAL_VERSION))
    return inputs, build


def load(request: Request, build: Build) -> list[_native.Kernel]:
    """From a copy of the bytes that were checked, which nothing can then change or evict."""
    texts = {os.path.normpath(path): text for path, text in build.files.items()}
    if request.source is not None:
        texts[os.path.normpath(request.name)] = request.source

    def text_of(path: bytes) -> bytes | None:
        return texts.get(os.path.normpath(os.fsdecode(path)))

    with tempfile.TemporaryDirectory(prefix="ebbpool-") as folder:
        path = os.path.join(folder, "kernels.so")
        with open(path, "wb") as copy:
            copy.write(build.library)
        return _native.load_kernels(os.fsencode(path), text_of, field_of)


def kernels_for(request: Request) -> list[_native.Kernel]:
    # The kernel file is in the key, so that each of its versions keeps an entry.
    text = b"" if request.source is not None else _c_compiler.read(request.name)
    key = _c_compiler.key_for(request) + hashlib.sha256(text).hexdigest()
    if key not in loaded or read_if_unchanged(loaded[key][0]) is None:
        inputs, build = find_on_disk(key) or build_and_keep(key, request)
        loaded[key] = inputs, load(request, build)
    return loaded[key][1]
