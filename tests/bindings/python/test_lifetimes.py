"""When a scope's arrays end, and what outlives them."""

import asyncio
import copy
import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ebbpool

SIZE = 1000


def used_bytes(device="cpu"):
    gc.collect()
    return ebbpool.scope(device).stats().used_bytes


def scribble(device="cpu"):
    """Overwrites whatever has gone back to the cache."""
    with ebbpool.scope(device) as s:
        return [s.asarray(np.full(SIZE, -1, "f4")) for _ in range(8)]


class OldProducer:
    """Speaks DLPack as libraries did before its version 1."""

    def __init__(self, array):
        self.array = array
        self.__dlpack_device__ = array.__dlpack_device__

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


class Producer(OldProducer):
    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


USES = {
    "numpy": lambda u, other: u.numpy(),
    "slice": lambda u, other: u[1:],
    "transpose": lambda u, other: u.T,
    "write": lambda u, other: other.evaluate("0", out=u),
    "operator": lambda u, other: u + 1,
    "operand": lambda u, other: other.evaluate("u + 1", u=u),
    "copy": lambda u, other: other.asarray(u),
    "share": lambda u, other: other.asarray(u, copy=False),
    "product": lambda u, other: other.matmul(u, u),
    "conversion": lambda u, other: np.asarray(u),
    "export": lambda u, other: u.__dlpack__(),
    "new array": lambda u, other: u.scope.zeros(1, "f4"),
    "entering": lambda u, other: u.scope.__enter__(),
}


@pytest.mark.parametrize("use", USES)
def test_use_after_the_scope_raises(s, use):
    with ebbpool.scope(s.device) as inner:
        view = inner.zeros(6, "f4")[::2]
    with pytest.raises(ebbpool.LifetimeError, match="has ended"):
        USES[use](view, s)
    assert repr(view) == f"<ebbpool.Array f32[3] on {s.device}, whose scope has ended>"


def test_memory_goes_back_with_the_scope_or_the_last_view(device):
    before = used_bytes(device)
    with ebbpool.scope(device) as s:
        view = s.empty(SIZE, "f4")[1:]
        kept = s.empty(SIZE, "f4")
        both = used_bytes(device)
        del view
        assert before + kept.size * 4 <= used_bytes(device) <= both - kept.size * 4
    assert used_bytes(device) == before


def test_warm_loop_allocates_nothing(device):
    def step():
        with ebbpool.scope(device) as s:
            u = s.zeros(1 << 16, "f4")
            for _ in range(30):
                u = u.copy()
            return s.stats().allocations

    step()
    assert step() == step()


@pytest.mark.parametrize(
    "export", [np.asarray, np.from_dlpack, lambda u: np.from_dlpack(OldProducer(u))]
)
def test_export_keeps_its_memory_after_the_scope(export):
    before = used_bytes()
    with ebbpool.scope() as s:
        u = s.zeros(SIZE, "f4")
        shared = export(u[::2])
        u += 7
    scribble()
    assert_array_equal(shared, np.full(SIZE // 2, 7))
    del shared
    assert used_bytes() == before


@pytest.mark.parametrize("producer", [Producer, OldProducer])
def test_tensor_crosses_scopes_on_any_device(s, producer):
    before = used_bytes(s.device)
    with ebbpool.scope(s.device) as inner:
        u = inner.asarray(np.arange(SIZE, dtype="f4"))
        u.__dlpack__()  # One that nobody takes.
        shared = s.asarray(producer(u[1:]), copy=False)
    scribble(s.device)
    assert_array_equal(shared.numpy(), range(1, SIZE))
    del shared
    assert used_bytes(s.device) == before


def test_tensor_can_be_asked_for_on_the_cpu(s):
    class OnCpu(OldProducer):
        def __dlpack__(self, **options):
            return self.array.__dlpack__(dl_device=(1, 0), copy=True)

    u = s.asarray(np.float32([1, 2]))
    assert_array_equal(np.from_dlpack(OnCpu(u)), [1, 2])
    with pytest.raises(BufferError):
        u.__dlpack__(dl_device=(10, 0))


@pytest.mark.parametrize("share", [lambda host: host, Producer])
def test_shared_array_keeps_its_owner_until_the_scope_ends(share):
    host = np.arange(3.0)
    alive = weakref.ref(host)
    with ebbpool.scope() as s:
        u = s.asarray(share(host), copy=False)
        del host
        assert alive() is not None
        assert_array_equal(u, range(3))
    assert alive() is None


def test_tensor_with_negative_strides_is_copied():
    with ebbpool.scope() as s:
        assert_array_equal(s.asarray(Producer(np.arange(3)[::-1])), [2, 1, 0])


def test_read_only_stays_read_only():
    with ebbpool.scope() as s:
        u = s.asarray(np.frombuffer(bytes(16)), copy=False)
        assert not np.asarray(u).flags.writeable
        with pytest.raises(ValueError, match="only be read"):
            u[None] = 1
        with pytest.raises(BufferError, match="read-only"):
            u.__dlpack__()
        with pytest.raises(TypeError, match="pickled"):
            copy.deepcopy(u)


def holding(value):
    with ebbpool.scope() as s:
        u = s.asarray(np.full(SIZE, value, "f4"))
        while True:
            yield u


def test_generators_end_scopes_in_any_order_and_from_any_thread():
    before = used_bytes()
    generators = [holding(value) for value in range(3)]
    with ThreadPoolExecutor(1) as pool:  # Their thread ends before they do.
        arrays = list(pool.map(next, generators))
    generators[0].close()
    cycle = [generators.pop()]
    cycle.append(cycle)
    del cycle
    gc.collect()
    scribble()
    assert [u.scope.closed for u in arrays] == [True, False, True]
    assert_array_equal(arrays[1] + 1, 2)
    generators[1].close()
    assert used_bytes() == before


def test_tasks_interleave_their_scopes():
    async def task(value):
        with ebbpool.scope() as s:
            u = s.asarray(np.full(SIZE, value, "f4"))
            for _ in range(value):
                await asyncio.sleep(0)
                scribble()
            return s.evaluate("sum(u)", u=u).item()

    async def run_all():
        return await asyncio.gather(*map(task, [1, 5, 3]))

    assert asyncio.run(run_all()) == [SIZE, 5 * SIZE, 3 * SIZE]


def test_scope_may_end_while_another_thread_works_in_it():
    for _ in range(20):
        s, has_started = ebbpool.scope(), threading.Event()
        u = s.asarray(np.ones(1 << 18, "f4"))

        def work(u=u, has_started=has_started):
            while True:
                total = ebbpool.evaluate("sum(u)", u=u).item()
                has_started.set()
                assert total == u.size

        with ThreadPoolExecutor(1) as pool:
            outcome = pool.submit(work)
            has_started.wait(60)
            s.close()
            with ebbpool.scope() as other:
                other.zeros(u.shape, u.dtype)
            assert isinstance(outcome.exception(), ebbpool.LifetimeError)


def test_arrays_and_exports_may_live_until_exit(run_python, device):
    program = f"""
import ebbpool
s = ebbpool.scope("{device}")
u = s.zeros(9, "f4")
tensor = u.__dlpack__()
"""
    assert run_python(program) == ""
