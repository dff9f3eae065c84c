"""ebbpool.evaluate on NumPy's arrays. The library's own suites cover the arithmetic."""

import itertools
import sys
import types
import weakref

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided, sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal

import ebbpool
from ebbpool import evaluate

GRAVITY = 9.5


def assert_same(found, expected):
    assert_array_equal(found, expected, strict=True)


def numbers(*shape):
    return np.random.default_rng(1).integers(-50, 50, shape).astype(float)


def misaligned():
    array = np.zeros(8 * 24 + 1, np.uint8)[1:].view(float).reshape(4, 6)
    array[...] = numbers(4, 6)
    return array


def field_of_records():
    records = np.zeros((4, 6), [("flag", "u1"), ("x", "f8")])
    records["x"] = numbers(4, 6)
    return records["x"]


def complex_field():
    records = np.zeros((4, 6), [("weight", "f8"), ("z", "c16")])
    records["z"] = numbers(4, 6)
    return records["z"]


WRITABLE_LAYOUTS = {
    "row-major": lambda: numbers(4, 6),
    "column-major": lambda: numbers(6, 4).T,
    "gaps": lambda: numbers(8, 18)[::2, ::3],
    "reversed": lambda: numbers(4, 6)[::-1, ::-1],
    "other byte order": lambda: numbers(4, 6).astype(np.dtype(float).newbyteorder()),
    "misaligned": misaligned,
    "field of records": field_of_records,
    "stride of one and a half elements": complex_field,
    "interleaved axes": lambda: as_strided(numbers(60), (4, 6), (56, 32)),
    "subclass": lambda: numbers(4, 6).view(np.recarray),
}
LAYOUTS = WRITABLE_LAYOUTS | {
    "read-only": lambda: np.frombuffer(numbers(24).tobytes()).reshape(4, 6),
    "broadcast": lambda: np.broadcast_to(numbers(6), (4, 6)),
    "sliding window": lambda: sliding_window_view(numbers(9), 6),
    "list": lambda: numbers(4, 6).tolist(),
    "empty": lambda: numbers(4, 6)[:0],
    "eight axes": lambda: numbers(2, 1, 2, 1, 2, 1, 2, 6),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_array_can_be_read(layout):
    x, row = LAYOUTS[layout](), numbers(6)
    assert_array_equal(evaluate("2 * x + row"), 2 * np.asarray(x) + row)
    assert evaluate("sum(x * row)") == np.sum(x * row)


@pytest.mark.parametrize("layout", WRITABLE_LAYOUTS)
def test_any_array_can_be_written(layout):
    x, row = WRITABLE_LAYOUTS[layout](), numbers(6)
    expected = x + row
    assert evaluate("x + row", out=x) is x
    assert_array_equal(x, expected)
    expected[1:] -= expected[:-1].copy()
    assert evaluate("x[1:] -= x[:-1]") is None
    assert_array_equal(x, expected)


@pytest.mark.parametrize("dtype", "?bBhHiIlLqQefdFD")
def test_each_type_stays_itself(dtype):
    x = np.arange(5).astype(dtype)
    assert_same(evaluate("x * x"), x * x)


def test_python_numbers_are_weak_and_numpys_are_not():
    x = np.ones(3, np.float32)
    assert evaluate("k * x", k=2.0, x=x).dtype == np.float32
    assert evaluate("k * x", k=np.float64(2), x=x).dtype == np.float64
    assert evaluate("k * x", k=1j, x=x).dtype == np.complex64
    assert_same(evaluate("k + x", k=2**63, x=np.ones(1, np.uint64)), np.uint64([2**63 + 1]))
    assert evaluate("k + 1", k=True) == 2


def test_numpys_integer_can_be_an_index():
    u = numbers(4, 6)
    assert_same(evaluate("u[k, :n]", u=u, k=np.int64(2), n=np.int8(3)), u[2, :3])


def test_reduction_of_all_elements_gives_a_scalar():
    total = evaluate("sum(x)", x=np.arange(5.0))
    assert (type(total), total) == (np.float64, 10)


def test_result_is_column_major_if_the_operands_are():
    a, b = numbers(6, 4).T, numbers(4, 6)
    for _ in range(2):  # The second call takes the short path.
        assert evaluate("a + row", a=a, row=b[0]).flags.f_contiguous
        assert evaluate("a + b").flags.c_contiguous
    assert evaluate("a + a", order="C").flags.c_contiguous
    assert evaluate("b + b", order="F").flags.f_contiguous


@pytest.mark.parametrize("axes", list(itertools.permutations(range(3))))
def test_result_has_the_operands_order_of_axes(axes):
    x = numbers(2, 3, 4).transpose(axes)
    assert evaluate("x * x").strides == (x * x).strides
    with ebbpool.scope() as s:
        result = np.asarray(s.evaluate("x * x"))
    assert result.strides == x.strides
    assert_same(result, x * x)


def test_names_come_from_keywords_then_locals_then_globals():
    x = np.ones(2)
    assert evaluate("sum(GRAVITY * x)") == 19
    assert evaluate("sum(GRAVITY * x)", GRAVITY=1) == x.sum()
    assert evaluate("sum(GRAVITY * x)", {"x": 3 * x, "unused": None}) == 57
    assert evaluate("sum(GRAVITY * x)", global_dict={"GRAVITY": 2}) == 4
    assert evaluate("x", local_dict=types.MappingProxyType({"x": 7})) == 7
    assert evaluate("speed", **{"".join(["spe", "ed"]): 3}) == 3
    with pytest.raises(NameError, match="'x' is not defined"):
        evaluate("x", local_dict={})


def test_names_at_the_top_of_a_module_and_in_a_class_are_found():
    names = {"evaluate": evaluate}
    exec("x = 2\ny = evaluate('x + 1')\nclass C:\n z = 5\n w = evaluate('x * z')", names)
    assert (names["x"], names["y"], names["C"].z, names["C"].w) == (2, 3, 5, 10)


def test_attributes_are_operands():
    state = types.SimpleNamespace(u=numbers(3, 3), z=np.array([1 + 2j]))
    assert_same(evaluate("state.u.T + state.z.imag * np.e"), state.u.T + 2 * np.e)
    evaluate("state.u[0] = 7")
    assert_array_equal(state.u[0], 7)
    with pytest.raises(ValueError, match="may not read"):
        evaluate("state.__class__")


def test_callers_arrays_are_not_kept_alive():
    x = np.ones(3)
    alive = weakref.ref(x)
    evaluate("x + 1")
    del x
    assert alive() is None


def test_callers_own_snapshot_of_its_variables_stays():
    x = 3
    snapshot = locals()
    assert evaluate("x + 1") == x + 1
    assert snapshot["x"] == 3


def test_calls_leak_no_references():
    x, out = numbers(5)[::-1], np.zeros(5)[::-1]
    before = sys.getrefcount(x), sys.getrefcount(out)
    for _ in range(10):
        evaluate("x + 1", x=x, out=out)
        with pytest.raises(ValueError, match="broadcast"):
            evaluate("x + x[:2]", x=x, out=out)
    assert (sys.getrefcount(x), sys.getrefcount(out)) == before


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_statements_may_have_lines_and_comments(line_end):
    x, p, total, µ = numbers(9), np.arange(9.0), np.zeros(()), 2
    expected = x + µ * p
    text = """
        step = (µ  # A local of the text.
                * p)

        x += step; total = sum(x * x)
    """
    evaluate(text.replace("\n", line_end))
    assert_same(x, expected)
    assert total == expected @ expected


def test_operand_may_be_called_out():
    out = np.ones(2)
    evaluate("out *= 3", out=out)
    evaluate("out + 1", out=out)
    assert_array_equal(out, 4)
    assert_array_equal(evaluate("out * 2", out=np.zeros(2)), 8)
    assert_array_equal(evaluate("out * order", {"out": out, "order": 3}, out=np.zeros(2)), 12)
    with pytest.raises(ValueError, match="local_dict"):
        evaluate("out", order=3)


def test_comprehensions_see_the_variables_around_them():
    GRAVITY = 2  # It hides the global.
    assert [evaluate("GRAVITY * k") for k in (1, 2)] == [GRAVITY, 4]
    assert sum(sum(evaluate("GRAVITY * k") for _ in "a") for k in (1, 2)) == 6


def test_no_global_stands_in_for_an_outer_variable_that_is_none():
    def total(GRAVITY=None):
        return sum(evaluate("GRAVITY * 2") for _ in "a")

    with pytest.raises(NameError, match="'GRAVITY' is None"):
        total()


def test_inner_function_never_reads_the_variable_of_another_call():
    def make(k, earlier=None):
        return earlier() if earlier else lambda: evaluate("k * 2")

    with pytest.raises(NameError, match="Pass it as k="):
        make(2, make(1))


def test_no_global_stands_in_for_the_variable_of_a_function_that_has_returned():
    def make_functions(GRAVITY):
        return lambda: evaluate("GRAVITY * 2")

    def make_reader_of_the_global():
        return lambda: evaluate("GRAVITY * 2")

    with pytest.raises(NameError, match=r"is a variable of .* Pass it as GRAVITY="):
        make_functions(5)()
    assert make_reader_of_the_global()() == GRAVITY * 2
    without_source = {"evaluate": evaluate, "k": 1}
    exec("def make(k): return lambda: evaluate('k + pi')", without_source)
    with pytest.raises(NameError, match="'k' may be a variable"):
        without_source["make"](5)()


def test_local_of_the_text_never_overwrites_a_global():
    names = {"evaluate": evaluate, "v": np.zeros(2), "u": np.ones(2)}
    exec("def step(text): evaluate(text)", names)
    with pytest.raises(NameError, match="is a global"):
        names["step"]("v = u * 2; u += v")
    assert not names["v"].any()
    names["step"]("v[...] = u * 2; u += v")
    assert_array_equal(names["u"], 3)


@pytest.mark.skipif(sys.version_info >= (3, 13), reason="there, exec leaves a function no variable")
def test_variables_that_exec_made_stay():
    exec("z = 5")
    assert evaluate("z") == evaluate("z") == 5


def test_functions_may_be_spelled_as_numpys():
    x = numbers(5)
    assert_same(evaluate("np.clip(x[:, np.newaxis], -9, 9.5)"), np.clip(x[:, None], -9, 9.5))
    assert_same(evaluate("clip(i, 0, 2.5)", i=np.int8([-1, 9])), np.array([0, 2.5]))


def test_out_takes_what_its_casting_allows():
    x, single, whole = np.array([1.5, 2.5]), np.zeros(2, np.float32), np.zeros(2, np.int32)
    assert_same(evaluate("x + 1", out=single), np.float32(x + 1))
    with pytest.raises(TypeError, match="'safe'"):
        evaluate("x", out=single, casting="safe")
    with pytest.raises(TypeError, match="'same_kind'"):
        evaluate("x", out=whole)
    assert_array_equal(whole, 0)
    assert_array_equal(evaluate("x", out=whole, casting="unsafe"), [1, 2])
    assert_array_equal(evaluate("index(0)", out=whole, casting="same_kind"), [0, 1])
    with pytest.raises(TypeError, match="i8"):
        evaluate("index(0)", out=np.zeros(2, "i1"))
    for wrong in ([0, 0], np.ma.zeros(2)):
        with pytest.raises(TypeError):
            evaluate("x", out=wrong, casting="safe")


def test_copied_operand_never_hides_an_earlier_statements_writes():
    x, y = np.arange(4.0), np.zeros(4)
    with pytest.raises(ValueError, match="overlap"):
        evaluate("x += 1; y = backwards", x=x, y=y, backwards=x[::-1])
    assert_array_equal(x, range(4))
    evaluate("x += backwards", x=x, backwards=x[::-1])
    assert_array_equal(x, 3)


MISTAKES = [
    ("a +", SyntaxError, ""),
    ("", SyntaxError, "one expression"),
    ("import os", SyntaxError, "one expression"),
    ("a; a", SyntaxError, "one expression"),
    ("a + missing", NameError, "missing"),
    ("sine(a)", NameError, "Did you mean sin"),
    ("a.sum()", SyntaxError, "no methods"),
    ("(a * a).real", SyntaxError, "no methods"),
    ("a['x']", SyntaxError, "no strings"),
    ("small = a = 1", SyntaxError, "one target"),
    ("a @ a", ValueError, "matmul"),
    ("a[small]", IndexError, "outside the text"),
    ("part = small[1:]; part += 1; small[1:] += part", ValueError, "view"),
    ("deep / sum(a)", ValueError, "must come last"),
    ("typo = a", NameError, "unused"),
    ("a + short", ValueError, "do not broadcast"),
    ("a[3]", IndexError, "out of range"),
    ("a[0, 0]", IndexError, "too many"),
    ("a[0.5]", IndexError, "index"),
    ("sum(a, axis=1)", ebbpool._native.AxisError, "no axis 1"),
    ("max(a[:0])", ValueError, "empty"),
    ("a & a", TypeError, "takes no f64"),
    ("sin(a, a)", TypeError, "takes 1"),
    ("small = a", TypeError, "lossy"),
    ("small + 1000", OverflowError, "cannot hold"),
    ("small + thousand", OverflowError, "cannot hold"),
    ("a + vast", OverflowError, "64 bits"),
    ("a + words", TypeError, "words .*no element type"),
    ("a + nothing", TypeError, "is None"),
    ("a + masked", TypeError, "mask"),
    ("thousand += 1", TypeError, "must be an array"),
    ("frozen += 1", ValueError, "read-only"),
    ("sum(deep, axis=0)", ValueError, "over 6 axes"),
    ("sum(deep, 0)", ValueError, "over 6 axes"),
    ("a" + " + a" * 5000, ValueError, "Split it"),
    ("a if a else a", ValueError, "where"),
]


@pytest.mark.parametrize(("text", "error", "words"), MISTAKES, ids=[m[0][:20] for m in MISTAKES])
def test_mistake_raises_what_numpy_would_and_writes_nothing(text, error, words):
    names = {
        "a": np.ones(3),
        "short": np.ones(2),
        "small": np.zeros(3, np.int8),
        "thousand": 1000,
        "vast": 2**70,
        "words": np.array(["a"]),
        "nothing": None,
        "masked": np.ma.array([1.0, 2, 3], mask=[0, 1, 0]),
        "frozen": np.frombuffer(bytes(24)),
        "deep": np.ones((1,) * 7),
    }
    with pytest.raises(error, match=words or None):
        evaluate(text, names)
    assert not names["small"].any()


def test_wrong_arguments_are_refused():
    a = np.ones(2)
    with pytest.raises(TypeError, match="'bb' is unused"):
        evaluate("a", a=a, bb=a)
    with pytest.raises(TypeError, match="by name"):
        evaluate("a", a)
    with pytest.raises(TypeError, match="takes a str"):
        evaluate(a)
    with pytest.raises(TypeError, match="own targets"):
        evaluate("a += 1", out=np.ones(2))
    many = {f"x{i}": 1 for i in range(65)}
    with pytest.raises(ValueError, match="over 64 operands"):
        evaluate("+".join(many), many)


def test_raised_failure_is_not_printed_at_exit(run_python):
    program = """
import ebbpool, numpy
try:
    ebbpool.evaluate("a += b", a=numpy.ones(2), b=numpy.ones(3))
except ValueError:
    print("raised")
"""
    assert run_python(program) == "raised"


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "i8", "f2", "f4", "f8", "c8", "c16"])
def test_prod_is_numpys(dtype):
    x = np.random.default_rng(2).choice([1, 1, 1, 1, 1, 1, 1, 1, 1, 2], (5, 40))[:, :13]
    x = (x * 1j if dtype[0] == "c" else x).astype(dtype)
    assert_same(evaluate("prod(x)"), np.prod(x))
    assert_same(evaluate("prod(x, axis=0)"), np.prod(x, axis=0))
    assert_same(evaluate("prod(x, 1)"), np.prod(x, 1))
    assert_same(evaluate("prod(x[:0])"), np.prod(x[:0]))


@pytest.mark.parametrize("dtype", ["i1", "u1", "u8", "f2", "f4", "f8"])
def test_sign_and_round_are_numpys(dtype):
    x = np.array([-2.5, -0.0, 0, 0.5, 1.5, 3, np.nan, -np.inf] if dtype[0] == "f" else [-3, 0, 5])
    x = x.astype(dtype)
    assert_same(evaluate("sign(x)"), np.sign(x))
    assert_same(evaluate("round(x)"), np.round(x))


def test_numexprs_names_work():
    x, y = np.linspace(0.1, 0.9, 7), np.linspace(1, 2, 7)
    for name in ["arcsin", "arccos", "arctan", "arcsinh", "arctanh"]:
        assert_allclose(evaluate(f"{name}(x)"), getattr(np, name)(x), 1e-14)
    assert_allclose(evaluate("arccosh(y) + arctan2(x, y)"), np.arccosh(y) + np.arctan2(x, y), 1e-14)
    assert_same(evaluate("complex(x, y)"), x + 1j * y)
    assert_same(evaluate("complex(f32(x), 1)"), np.complex64(x + 1j))
    assert_same(evaluate("x + y", optimization="moderate", sanitize=True), x + y)


def test_large_results_reuse_their_memory_unless_a_block_says_otherwise():
    x = np.ones(1 << 20)
    evaluate("x + 1")
    before = ebbpool.global_cache().stats()
    result = evaluate("x + 1")
    after = ebbpool.global_cache().stats()
    assert after.allocations == before.allocations
    assert after.used_bytes >= before.used_bytes + result.nbytes
    with ebbpool.uncached():
        plain = evaluate("x + 1")
    with ebbpool.cached(ebbpool.Cache(limit=x.nbytes // 2)), pytest.raises(MemoryError):
        evaluate("x + 1")
    assert ebbpool.global_cache().stats().used_bytes == after.used_bytes
    assert_same(plain, result)
