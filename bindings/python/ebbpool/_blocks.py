"""Blocks of code in which NumPy takes its memory from a cache, or does not."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Generator
from contextvars import ContextVar
from typing import Any, Generic, TypeVar, cast, overload

from . import _native
from ._cache import Cache, global_cache

Function = TypeVar("Function", bound=Callable[..., Any])
Target = TypeVar("Target", Cache, None)

# The handlers that open blocks have replaced. As NumPy's own, they belong to a thread or a task.
_replaced: ContextVar[tuple[_native.Handler, ...]] = ContextVar("ebbpool", default=())


class Block(Generic[Target]):
    """A context manager and a decorator, which any number of threads may share."""

    def __init__(self, cache: Target) -> None:
        self._cache: Target = cache

    def __enter__(self) -> Target:
        handler = None if self._cache is None else self._cache._handler
        _replaced.set((*_replaced.get(), _native.install(handler)))
        return self._cache

    def __exit__(self, *exception: object) -> None:
        replaced = _replaced.get()
        if replaced:  # A generator may be closed by another thread than the one that ran it.
            _replaced.set(replaced[:-1])
            _native.install(replaced[-1])

    def __call__(self, function: Function) -> Function:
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
        """Leaves the block at each yield, so that the consumer's code runs outside it."""
        resume: Callable[[Any], Any] = generator.send
        received: Any = None
        while True:
            try:
                with self:
                    item = resume(received)
            except StopIteration as stop:
                return stop.value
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


def uncached() -> Block[None]:
    """Inside this block or function, NumPy allocates as it does by itself."""
    return Block(None)
