"""Blocks of code in which NumPy takes its memory from a cache, or does not."""

from __future__ import annotations

import functools
import inspect
import sys
import threading
from collections.abc import Callable, Generator
from contextvars import ContextVar, copy_context
from typing import Any, Generic, TypeVar, cast, overload

from . import _native
from ._cache import Cache, global_cache

Function = TypeVar("Function", bound=Callable[..., Any])
Target = TypeVar("Target", Cache, None)

# Open blocks, each with the handler that it replaced. They belong to a thread or a task.
_open: ContextVar[tuple[tuple[Block[Any], _native.Handler], ...]] = ContextVar(
    "ebbpool", default=()
)


def _leave_all_blocks() -> None:
    _, outermost_replaced = _open.get()[0]
    _native.install(outermost_replaced)
    _open.set(())


def _start_threads_outside_blocks() -> None:
    """Keeps blocks from threads that begin with a copy of their starter's context variables.

    NumPy's handler is such a variable, and Python has no way to leave one out of the copy.
    """
    start = threading.Thread.start

    @functools.wraps(start)
    def start_outside(self: threading.Thread) -> None:
        if not _open.get():
            return start(self)
        context = copy_context()
        context.run(_leave_all_blocks)
        context.run(start, self)

    threading.Thread.start = start_outside  # type: ignore[method-assign]


if getattr(sys.flags, "thread_inherit_context", False):  # Free-threaded Python, from 3.14 on.
    _start_threads_outside_blocks()


def handler_for_results() -> _native.Handler | None:
    """For evaluate's large results, which are cached outside blocks too. None inside one."""
    return None if _open.get() else global_cache()._handler


class Block(Generic[Target]):
    """A context manager and a decorator, which any number of threads may share."""

    def __init__(self, cache: Target) -> None:
        self._cache: Target = cache

    def __enter__(self) -> Target:
        handler = None if self._cache is None else self._cache._handler
        _open.set((*_open.get(), (self, _native.install(handler))))
        return self._cache

    def __exit__(self, *exception: object) -> None:
        # A generator may end its block out of turn, or on another thread than began it.
        entries = list(_open.get())
        own = max((i for i, (block, _) in enumerate(entries) if block is self), default=None)
        if own is None:
            return
        _, replaced = entries.pop(own)
        if own == len(entries):
            _native.install(replaced)
        else:
            entries[own] = (entries[own][0], replaced)
        _open.set(tuple(entries))

    def __call__(self, function: Function) -> Function:
        if isinstance(function, type | staticmethod | classmethod):
            raise TypeError(f"{function!r} is not a function. Decorate the function itself")
        if inspect.isasyncgenfunction(function):
            raise TypeError(
                "an async generator cannot be decorated. Decorate what iterates over it"
            )

        def call(*args: Any, **kwargs: Any) -> Any:
            with self:
                return function(*args, **kwargs)

        async def call_and_await(*args: Any, **kwargs: Any) -> Any:
            with self:
                return await function(*args, **kwargs)

        def call_and_iterate(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
            return (yield from self._each_step_inside(function(*args, **kwargs)))

        wrapper: Callable[..., Any] = call
        if inspect.iscoroutinefunction(function):
            wrapper = call_and_await
        elif inspect.isgeneratorfunction(function):
            wrapper = call_and_iterate
        return cast(Function, functools.wraps(function)(wrapper))

    def _each_step_inside(self, generator: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        """Leaves its blocks at each yield, so that the consumer's code runs outside them."""
        resume: Callable[[Any], Any] = generator.send
        received: Any = None
        inside: list[Block[Any]] = [self]
        while True:
            outside = len(_open.get())
            for block in inside:
                block.__enter__()
            try:
                item = resume(received)
            except StopIteration as stop:
                return stop.value
            finally:
                inside = [block for block, _ in _open.get()[outside:]]
                for block in reversed(inside):
                    block.__exit__()
            try:
                resume, received = generator.send, (yield item)
            except BaseException as error:
                resume, received = generator.throw, error


@overload
def cached(cache: Cache | None = None) -> Block[Cache]: ...
@overload
def cached(cache: Function) -> Function: ...
def cached(cache: Cache | Function | None = None) -> Block[Cache] | Function:
    """Inside this block or function, NumPy takes the data of new arrays from a cache.

    Without one, that is `global_cache()`. `with` gives the cache. Arrays may outlive the block.
    Blocks nest, and a new thread starts outside them.
    """
    if cache is None or isinstance(cache, Cache):
        return Block(cache or global_cache())
    if callable(cache) and not isinstance(cache, type):
        return Block(global_cache())(cache)
    raise TypeError(f"cached() takes an instance of ebbpool.Cache, or nothing, and got {cache!r}")


@overload
def uncached() -> Block[None]: ...
@overload
def uncached(function: Function, /) -> Function: ...
def uncached(function: Function | None = None, /) -> Block[None] | Function:
    """Inside this block or function, NumPy allocates as it does by itself."""
    if function is None:
        return Block(None)
    if callable(function):
        return Block(None)(function)
    raise TypeError(f"uncached() takes nothing, and got {function!r}")
