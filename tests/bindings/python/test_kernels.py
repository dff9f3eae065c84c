"""Calling kernels. They are compiled once, from kernels/all.h."""

import contextlib
import ctypes
import os
import sys
import threading
from collections import namedtuple
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import ebbpool

PEAK = np.dtype([("value", np.float32), ("place", np.int32)])


@pytest.fixture(scope="module")
def kernels():
    return ebbpool.kernels(Path(__file__).parent / "kernels/all.h", settings={"SCALE": 2})


@contextlib.contextmanager
def threads(count):
    before = ebbpool.set_num_threads(count)
    try:
        yield
    finally:
        ebbpool.set_num_threads(before)


def whole_numbers(*shape):
    """Their sums are exact in any order."""
    return np.random.default_rng(0).integers(0, 9, shape).astype(np.float32)


def smoothed(u, weight):
    out = np.zeros(u.shape, np.float32)
    out[1:-1, 1:-1] = 2 * weight * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
    return out


LAYOUTS = {
    "rows": np.copy,
    "columns": np.asfortranarray,
    "gaps": lambda a: np.repeat(a, 2, axis=1)[:, ::2],
    "backwards": lambda a: a[::-1, ::-1].copy()[::-1, ::-1],
    "swapped bytes": lambda a: a.astype(a.dtype.newbyteorder()),
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("shape", [(2, 2), (5, 7), (300, 200)])
def test_point_kernel_and_reduction_take_any_layout(kernels, layout, shape):
    u = whole_numbers(*shape)
    out = layout(np.zeros_like(u))
    assert kernels.smooth((shape[0] - 2, shape[1] - 2), out, layout(u), 0.25) is None
    np.testing.assert_array_equal(out, smoothed(u, 0.25))
    total = kernels.squares(shape, layout(u))
    assert (type(total), total) == (np.float32, (u * u).sum())


def test_every_kind_of_kernel_takes_a_scopes_arrays(kernels, device):
    u = whole_numbers(6, 8)
    with ebbpool.scope(device) as s:
        x, out = s.asarray(u), s.zeros(u.shape, u.dtype)
        kernels.smooth((4, 6), out, x, 0.5)
        np.testing.assert_array_equal(out.numpy(), smoothed(u, 0.5))
        kernels.reverse(6, x)
        np.testing.assert_array_equal(x.numpy(), u[:, ::-1])
        kernels.mark(1, out[0], 1)
        assert out.numpy()[0, 0] == 5
        total = kernels.squares(u.shape, x)
        assert total.numpy() == (u * u).sum()
        rows = s.empty(6, np.float32)
        assert kernels.squares(u.shape, x, out=rows) is rows
        np.testing.assert_array_equal(rows.numpy(), (u * u).sum(axis=1))
        top = kernels.highest(4, s.asarray(np.float32([1, 7, 7, 2])))
        assert top.view(PEAK).item() == (7, 1)
    with pytest.raises(ebbpool.LifetimeError):
        total.numpy()
    with pytest.raises(ebbpool.LifetimeError):
        kernels.reverse(6, x)


@pytest.mark.parametrize("device", ["opencl"], indirect=True)
def test_device_refuses_the_hosts_arrays_and_kernels_and_then_works(kernels, device):
    with ebbpool.scope(device) as s:
        u = s.asarray(whole_numbers(4, 4))
        with pytest.raises(ValueError, match=r"smooth.* cpu"):
            kernels.smooth((2, 2), u, whole_numbers(4, 4), 1)
        with pytest.raises(ebbpool.CompileError, match=r"all\.h:\d+"):
            kernels.name_threads(1, s.zeros(1, np.uint64))
        np.testing.assert_array_equal(u.numpy(), whole_numbers(4, 4))


def test_reduction_writes_to_out_and_sums_nothing_to_zero(kernels):
    u = whole_numbers(3, 5)
    rows = np.zeros(3, np.float32)[::-1]
    assert kernels.squares(u.shape, u, out=rows) is rows
    np.testing.assert_array_equal(rows, (u * u).sum(axis=1))
    top = np.zeros((), PEAK)
    kernels.highest(3, np.float32([1, 2, 0]), out=top)
    assert top.item() == (2, 1)
    assert kernels.squares((0, 5), u) == 0


def test_arguments_go_by_name_too(kernels):
    u, out = whole_numbers(4, 4), np.zeros((4, 4), np.float32)
    kernels.smooth((np.int8(2), 2), weight=1, u=u, out=out)
    np.testing.assert_array_equal(out, smoothed(u, 1))
    assert repr(kernels.smooth) == "<kernel smooth(range, out, u, weight)>"
    assert {"smooth", "reverse"} < set(kernels)
    with pytest.raises(AttributeError, match=r"no kernel 'smoth', only: .*smooth"):
        _ = kernels.smoth


class Peak(ctypes.Structure):
    _fields_ = (("value", ctypes.c_float), ("place", ctypes.c_int32))


def echo(kernels, **changes):
    values = {"small": -128, "large": 2**64 - 1, "flag": np.True_, "real": 0.1, "half": 1.5}
    values |= {"pair": 2 - 3j, "side": 1, "top": Peak(4, 5), "peaks": np.zeros(8, PEAK)} | changes
    out = np.zeros(8)
    kernels.echo(8, out, **values)
    return list(out), values["peaks"][7].item()


def test_values_of_every_type_arrive(kernels):
    assert echo(kernels) == ([-128, 2**32 - 1, 1, 0.1, 1.5, 2, -3, 1], (4, 5))
    assert echo(kernels, top=np.array((6, 7), PEAK)[()])[1] == (6, 7)


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("small", 128, OverflowError),
        ("small", -129, OverflowError),
        ("small", 2**70, OverflowError),
        ("small", 1.0, TypeError),
        ("large", -1, OverflowError),
        ("large", 2**64, OverflowError),
        ("flag", 2, OverflowError),
        ("real", "1", TypeError),
        ("real", np.complex64(1j), TypeError),
        ("pair", None, TypeError),
        ("top", b"short", TypeError),
        ("top", np.float64(1), TypeError),
        ("peaks", np.zeros(8), TypeError),
        ("peaks", np.zeros(8, PEAK.newbyteorder()), TypeError),
        ("peaks", np.zeros(8, [("object", object)]), TypeError),
        ("peaks", np.zeros(8, PEAK)[::-1], ValueError),
    ],
)
def test_value_that_would_change_is_refused_by_name(kernels, name, value, error):
    with pytest.raises(error, match=f"echo with this {name}:"):
        echo(kernels, **{name: value})


def test_struct_is_a_tuple_a_dict_an_object_or_a_sparse_matrix(kernels):
    parts = np.int32([0, 1, 3]), np.int32([2, 0, 1]), np.float32([1, 2, 3])
    names = dict(zip(["indptr", "indices", "data"], parts, strict=True))
    matrix = SimpleNamespace(**names, shape=(2, 3), format="csr")
    fields = {"scale": 10, "x": np.float32([1, 2, 4]), "a": matrix}
    in_another_order = namedtuple("System", fields)(**fields)
    for system in [fields, in_another_order, ((*parts, 3), fields["x"], 10)]:
        y = np.zeros(2, np.float32)
        kernels.multiply(2, y, system)
        assert list(y) == [43, 83]
    matrix.format = "csc"
    for system, text in [(fields, "tocsr"), ({}, "no 'a'"), ((1, 2), "3 fields")]:
        with pytest.raises(TypeError, match=text):
            kernels.multiply(2, y, system)


def test_wrong_call_is_refused_and_changes_nothing(kernels):
    u, out = whole_numbers(4, 4), np.zeros((4, 4), np.float32)
    references = sys.getrefcount(u), sys.getrefcount(out)
    for arguments, keywords, error, text in [
        ((), {}, TypeError, "needs a range"),
        ((out, u, 1), {}, TypeError, "needs a range"),
        (((2.0, 2), out, u, 1), {}, TypeError, "needs a range"),
        ((2, out, u, 1), {}, ValueError, "must have 2 dims"),
        (((2, -1), out, u, 1), {}, ValueError, "negative"),
        (((2, 2), out, u), {}, TypeError, "no argument for weight"),
        (((2, 2), out, u, 1, 1), {}, TypeError, "too many"),
        (((2, 2), out, u, 1), {"out": out}, TypeError, "two arguments for out"),
        (((2, 2), out, u, 1), {"v": u}, TypeError, "no parameter v"),
        (((2, 2), out, u.astype(float), 1), {}, TypeError, "u: its elements are f64"),
        (((2, 2), out, u[0], 1), {}, ValueError, "u has rank 1"),
        (((2, 2), out.tolist(), u, 1), {}, TypeError, "must be an array"),
        (((2, 2), np.broadcast_to(out, (4, 4)), u, 1), {}, ValueError, "read-only"),
    ]:
        with pytest.raises(error, match=text):
            kernels.smooth(*arguments, **keywords)
    del arguments
    assert not out.any()
    assert (sys.getrefcount(u), sys.getrefcount(out)) == references
    with pytest.raises(ValueError, match="empty"):
        kernels.highest(0, u[0])
    with ebbpool.scope("cpu") as s:  # No failure has stuck to the stream.
        assert s.asarray(u).numpy().shape == (4, 4)


def test_overlapping_arguments_mean_what_they_do_in_c(kernels):
    for step in (1, -1):
        x = np.arange(100, dtype=np.int32)[::step]
        expected = [x[0], *x[:-1]]
        kernels.shift(99, x, x)
        assert list(x) == expected
    for other in (x[::-1][1:], x[1:]):
        with pytest.raises(ValueError, match="overlap"):
            kernels.swap(50, x[::-1], other)
    x = np.arange(4, dtype=np.int32)
    kernels.swap(2, x[:2], x[:1:-1])
    assert list(x) == [3, 2, 1, 0]


def test_maths_has_the_same_bits_wherever_an_element_lies(kernels):
    x = np.random.default_rng(0).random(1003, np.float32)
    whole, strided = x.copy(), np.repeat(x, 2)[::2]
    kernels.wave(len(x), whole)
    kernels.wave(len(x), strided)
    np.testing.assert_allclose(whole, np.exp(np.sin(x.astype(float))), rtol=1e-6)
    np.testing.assert_array_equal(strided, whole)


def test_large_range_uses_the_pool_and_a_sum_keeps_its_bits(kernels):
    names = np.zeros(1 << 20, np.uint64)
    x = np.random.default_rng(0).random((700, 900), np.float32)
    with threads(1):
        kernels.name_threads(len(names), names)
        assert set(names[::1000]) == {threading.get_ident()}
        alone = kernels.squares(x.shape, x)
    with threads(3):
        assert kernels.squares(x.shape, x) == alone
        for _ in range(5000):  # The caller takes back a share that no worker has started.
            kernels.name_threads(len(names), names)
            if names[0] != names[-1]:
                break
        assert names[0] != names[-1]


def test_large_range_releases_the_gil(kernels):
    flags = np.zeros(3, np.int32)
    with threads(1):
        launcher = threading.Thread(target=kernels.await_answer, args=(10_000, flags))
        launcher.start()
        while not flags[0]:
            pass
        flags[1] = 1
        launcher.join()
    assert flags[2] == 1


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_and_forked_children_launch_at_once(kernels):
    u = whole_numbers(400, 400)
    totals = []

    def add_totals():
        totals.extend(kernels.squares(u.shape, u) for _ in range(50))

    with threads(2):
        team = [threading.Thread(target=add_totals) for _ in range(3)]
        for thread in team:
            thread.start()
        for thread in team:
            thread.join()
        assert totals == [(u * u).sum()] * 150
        child = os.fork()
        if child == 0:
            os._exit(int(kernels.squares(u.shape, u) != totals[0]))
    assert os.waitpid(child, 0)[1] == 0
