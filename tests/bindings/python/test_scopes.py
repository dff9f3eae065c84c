"""What a scope computes, on each device."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_array_equal

import ebbpool


def numbers(*shape, seed=0):
    return np.random.default_rng(seed).integers(-9, 10, shape).astype(np.float32)


def assert_same(found, expected):
    assert_array_equal(found.numpy(), expected, strict=True)


def test_array_describes_itself(s):
    u = s.asarray(np.float32([[1, 2, 3], [4, 5, 6]]))
    assert (u.shape, u.dtype, u.ndim, u.size, len(u)) == ((2, 3), np.float32, 2, 6, 2)
    assert (u.device, u.scope) == (s.device, s)
    assert repr(u[0]) == f"<ebbpool.Array f32[3] on {s.device}: [1. 2. 3.]>"
    assert repr(s.empty((40, 40), "i2")) == f"<ebbpool.Array i16[40, 40] on {s.device}>"
    assert (float(u[1, 2]), f"{u[0, 0]:.2f}", [row.shape for row in u]) == (6, "1.00", [(3,), (3,)])


def test_asarray_copies_any_layout(s):
    host = numbers(4, 6)
    u = s.asarray(host[::-1, ::2])
    expected = host[::-1, ::2].copy()
    host[...] = 0
    assert_same(u, expected)
    assert_same(s.asarray([1, 2], "f4"), np.float32([1, 2]))
    assert_same(s.zeros((2, 0), bool), np.zeros((2, 0), bool))
    assert_same(s.zeros(3, "c8"), np.zeros(3, "c8"))
    assert_same(s.ones(3, "f4"), np.ones(3, "f4"))


def test_without_a_copy_the_cpu_shares_and_others_refuse(s):
    host = numbers(4)
    refused = [(host[::-1], None), (host, "i4"), ([1.0], None)]
    if s.device == "cpu":
        s.evaluate("u += 1", u=s.asarray(host, copy=False))
        assert_array_equal(host, numbers(4) + 1)
    else:
        refused.append((host, None))
    for value, dtype in refused:
        with pytest.raises(ValueError, match="copy=False"):
            s.asarray(value, dtype, copy=False)


def test_slices_are_numpys():
    rng = np.random.default_rng(4)
    host = numbers(4, 5, 3)
    choices = [0, -1, 4, np.int8(2), None, ..., slice(None), slice(1, -1), slice(3, 1)]
    choices += [slice(-9, 9, 2), slice(None, None, 1 << 62)]
    with ebbpool.scope() as s:
        u = s.asarray(host)
        for _ in range(1000):
            key = tuple(choices[i] for i in rng.integers(len(choices), size=rng.integers(5)))
            try:
                expected = host[key]
            except IndexError:
                with pytest.raises(IndexError):
                    u[key]
            else:
                if expected.ndim <= 6:
                    assert_same(u[key], expected)
        for key in ([0], True, 0.5, np.array([0]), u):
            with pytest.raises(IndexError, match="only integers"):
                u[key]
        assert_same(u.reshape(-1, 3).T, host.reshape(-1, 3).T)


def test_views_write_to_their_array(s):
    u = s.zeros((3, 4), "f4")
    u[1] = 2
    u[None, 2, ::2] = [5, 6]
    u[0] = u[2]
    assert_same(u, np.float32([[5, 0, 6, 0], [2, 2, 2, 2], [5, 0, 6, 0]]))


def test_evaluate_keeps_its_results_on_the_device(s):
    host, k = numbers(5, 7), np.float32(3)
    u = s.asarray(host)
    product = s.evaluate("prod(sign(u) + 2, axis=0)")
    assert_same(product, np.prod(np.sign(host) + 2, axis=0))
    assert_same(ebbpool.evaluate("u * k", u=u.T, k=k), host.T * k)
    whole = s.asarray(np.int32([-3, 5, 1 << 30, 64]))
    assert s.evaluate("prod(whole)", whole=whole).item() == -15 << 36


def test_operators_are_expressions():
    host = numbers(6)
    with ebbpool.scope() as s:
        u = same = s.asarray(host)
        u -= 1
        assert u is same
        assert_same(host * -u / 2 > 1, host * (1 - host) / 2 > 1)
        assert_same(u.astype("i2"), np.int16(host - 1))
        assert_same(np.float32(2) * +u, 2 * (host - 1))
        assert u not in [None]
        row = rows = np.ones((1, 6), "f4")
        row += u
        assert_array_equal(rows, [host])
        assert_array_equal(np.sin(u), np.sin(host - 1))
        with pytest.raises(ValueError, match="ambiguous"):
            bool(u == u)


def test_hosts_array_is_not_copied_to_a_device_unasked(s):
    if s.device == "cpu":
        assert_same(s.evaluate("x + 1", x=numbers(3)), numbers(3) + 1)
    else:
        with pytest.raises(TypeError, match="asarray"):
            s.evaluate("x + 1", x=numbers(3))


@pytest.mark.parametrize(
    "shapes",
    [
        ((3, 4), (4, 5)),
        ((3, 4), (4,)),
        ((4,), (4, 5)),
        ((4,), (4,)),
        ((3, 0), (0, 2)),
        ((2, 1, 3, 4), (5, 4, 2)),
        ((2, 3, 4), (4,)),
    ],
)
def test_matmul_is_numpys(s, shapes):
    a, b = numbers(*shapes[0]), numbers(*shapes[1], seed=1)
    assert_same(s.asarray(a) @ s.asarray(b), a @ b)


def test_matmul_converts_and_may_overwrite_an_input():
    a = numbers(4, 4)
    with ebbpool.scope() as s:
        assert_same(s.matmul(a, 1j * a[0].astype(float)), a @ (1j * a[0].astype(float)))
        u = s.asarray(a)
        assert s.matmul(u, u.T, out=u) is u
        assert_same(u, a @ a.T)
        with pytest.raises(ValueError, match="shapes"):
            s.matmul(u, u[:2])
        with pytest.raises(TypeError, match="astype"):
            s.matmul([1], [1])


@pytest.mark.parametrize("layout", ["csr", "coo", "bsr"])
def test_sparse_products_are_scipys(s, layout):
    dense = numbers(6, 8) * (numbers(6, 8, seed=2) > 3)
    matrix = scipy.sparse.csr_matrix(dense)
    a = s.sparse(matrix.tobsr((2, 4)) if layout == "bsr" else matrix.asformat(layout))
    for b in (numbers(8), numbers(8, 3)):
        assert_same(a @ s.asarray(b), dense @ b)
    assert_same(s.matmul(matrix, numbers(8)), dense @ numbers(8))


def test_bad_column_raises_by_the_next_wait(s):
    matrix = scipy.sparse.identity(3, "f4", "csr")
    matrix.indices[1] = 99
    with pytest.raises(ValueError, match="is 99"):
        s.matmul(matrix, numbers(3)).numpy()
    s.wait()


@pytest.mark.parametrize("axis", [0, -1])
def test_sorts_and_scans_are_numpys(s, axis):
    host = numbers(5, 40)
    u = s.asarray(host)
    assert_same(s.sort(u, axis), np.sort(host, axis))
    assert_same(s.argsort(u, axis), np.argsort(host, axis, "stable"))
    assert_same(s.scan(u, axis), np.cumsum(host, axis))
    assert_same(s.scan(u, axis, exclusive=True), np.cumsum(host, axis) - host)
    assert_same(u, host)


def test_scan_widens_as_numpys_does():
    with ebbpool.scope() as s:
        assert_same(s.scan(np.int8([100, 100])), np.int64([100, 200]))
        assert_same(s.scan([True, True]), np.int64([1, 2]))
        with pytest.raises(IndexError):
            s.scan([1], axis=1)


def test_bad_requests_raise():
    with pytest.raises(ValueError, match="abacus"):
        ebbpool.scope("abacus")
    with ebbpool.scope() as s:
        for shape, error in [(-1, ValueError), ((1,) * 7, ValueError), (1 << 50, MemoryError)]:
            with pytest.raises(error):
                s.empty(shape)
        with pytest.raises(TypeError, match="no element type"):
            s.zeros(1, object)


def test_one_threads_mistake_is_not_another_threads(s):
    u, wrong = s.zeros(4, "f4"), s.zeros(3, "f4")

    def make_mistakes():
        for _ in range(3000):
            with pytest.raises(ValueError, match="broadcast"):
                ebbpool.evaluate("wrong + 1", wrong=wrong, out=u)

    with ThreadPoolExecutor(1) as pool:
        mistakes = pool.submit(make_mistakes)
        while not mistakes.done():
            assert not u.numpy().any()
        mistakes.result()
