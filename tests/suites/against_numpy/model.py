"""What an expression must give: NumPy 2's types and values, and the manual's few departures.

A value carries its *slack*: for each element, how far a right answer may be from the model's.
Arithmetic and casts are exact. Slack comes from maths functions and from sums of floats, and is
carried on by trying each operation at the ends of its inputs' ranges. Infinite slack is "unknown".
"""

import itertools
import math
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

np.seterr(all="ignore")

# NumPy has no bf16. For promotion an f16 stands in for it.
DTYPES = {
    "bool": np.dtype(bool),
    **{f"{kind}{8 * size}": np.dtype(f"{kind}{size}") for kind in "iu" for size in (1, 2, 4, 8)},
    **{f"f{8 * size}": np.dtype(f"f{size}") for size in (2, 4, 8)},
    **{f"c{8 * size}": np.dtype(f"c{size}") for size in (8, 16)},
}
NAMES = {dtype: name for name, dtype in DTYPES.items()}
DTYPES["bf16"] = DTYPES["f16"]
PYTHON_TYPES = {"i64": int, "u64": int, "f64": float, "c128": complex}

# OpenCL allows its pow and erf this many units in the last place.
MATHS_ULPS = 16


class Refused(Exception):
    """The library must refuse this text."""

    text = property(str)


class Unspecified(Exception):
    """The model has no opinion on this."""


@dataclass(frozen=True)
class Value:
    text: str
    type: str
    data: np.ndarray  # An f16 or a bf16 is held as an f32.
    slack: np.ndarray | None = None
    is_weak: bool = False
    is_literal: bool = False
    needs_f64: bool = False  # On the device.

    @property
    def kind(self):
        return self.data.dtype.kind


def computed(dtype):
    return np.dtype("f4") if dtype == np.float16 else dtype


def is_double(dtype):
    return dtype in (np.float64, np.complex128)


def weak(number, text=None):
    """A C number of that name, or else a literal."""
    data = np.asarray(number)
    return Value(text or f"({number!r})", NAMES[data.dtype], data, None, True, text is None)


def distance(a, b):
    """A NaN is at no distance from a NaN, and infinitely far from any number."""
    if a.dtype.kind == "c":
        return np.hypot(distance(a.real, b.real), distance(a.imag, b.imag))
    if a.dtype.kind != "f":
        return np.where(a == b, 0, np.inf)
    apart = np.abs(a.astype("f8") - b)
    return np.where((a == b) | np.isnan(a) & np.isnan(b), 0, np.where(apart >= 0, apart, np.inf))


def ends_of(value):
    if value.slack is None or value.kind not in "fc":
        return [value.data]
    slack = np.where(np.isfinite(value.slack), value.slack, 0)
    signs = (1, -1, 1j, -1j) if value.kind == "c" else (1, -1)
    return [np.asarray(value.data + sign * slack).astype(value.data.dtype) for sign in signs]


# How an operation passes slack on. Each gives the elements of an input that leave it unknown.
def monotonic(value):
    return np.isinf(value.slack)


def smooth(value):
    return ~(value.slack <= np.minimum(np.abs(value.data), 1) / 100) & (value.slack != 0)


def sharp(value):
    return value.slack != 0


def evaluate(function, inputs, nature, own_slack=None):
    data = np.asarray(function(*(value.data for value in inputs)))
    slack = own_slack(data, *(value.data for value in inputs)) if own_slack else np.zeros(())
    inexact = [value for value in inputs if value.slack is not None]
    if inexact:
        corners = itertools.product(*map(ends_of, inputs))
        moves = (distance(np.asarray(function(*corner)), data) for corner in corners)
        unknown = reduce(np.logical_or, map(nature, inexact))
        slack = np.where(unknown, np.inf, slack + 2 * reduce(np.maximum, moves))
        if data.dtype.kind in "fc":  # Even the sign of a zero is in doubt.
            slack = slack + rounding(data, np.abs(data), 1) * np.isfinite(data)
    slack = np.broadcast_to(np.where(np.isnan(slack), np.inf, slack), data.shape)
    return data, slack if slack.any() else None


def rounding(data, size, ulps):
    limits = np.finfo(data.dtype)
    size = np.where(np.isfinite(data), size, 0).astype("f8")
    return ulps * (float(limits.eps) * size + float(limits.smallest_subnormal))


def unknown_where(condition):
    return np.where(condition, np.inf, 0)


def of_maths(data, *_):
    return rounding(data, np.abs(data), MATHS_ULPS) * np.isfinite(data)


def of_products(data, *inputs):
    """NumPy's own complex products and whole powers take other steps near the ends of the range."""
    if data.dtype.kind not in "fc":
        return np.zeros(())
    sizes = [np.abs(each) for each in (data, *inputs)]
    is_tame = reduce(np.logical_and, [(size < 1e30) & (size > 1e-30) for size in sizes])
    return np.where(is_tame, of_maths(data), np.inf)


def if_complex(own_slack):
    return lambda data, *inputs: (
        own_slack(data, *inputs) if any(x.dtype.kind == "c" for x in inputs) else np.zeros(())
    )


def of_extremes(data, *_):
    """Either zero will do."""
    return rounding(data, 0, 1) * (data == 0) if data.dtype.kind == "f" else np.zeros(())


def of_signs(_, *inputs):
    return unknown_where(np.isnan(inputs[-1]))


def of_exp(data, x):
    return of_products(data, x) if x.dtype.kind == "c" else of_maths(data)


def of_fma(data, a, b, c):
    size = np.abs(a.astype("f8") * b) + np.abs(c)
    return rounding(data, size, 1) + unknown_where(~(size < 1e30))


def in_f64(function):
    def wide(*inputs):
        results = function(*(x.astype(np.result_type(x, "f8")) for x in inputs))
        return np.asarray(results).astype(inputs[0].dtype)

    return wide


def c_round(x):
    if x.dtype.kind != "f":
        return x
    whole = np.trunc(x)
    return np.where(np.abs(x - whole) >= 0.5, whole + np.sign(x), whole)


def c_pow(a, b):
    """With an exponent of one element, NumPy would take a square root for 0.5."""
    if a.dtype.kind in "iu":
        if (b < 0).any():
            raise Unspecified
        return np.power(a, b)
    return in_f64(np.power)(*(np.array(x, ndmin=1) for x in np.broadcast_arrays(a, b))).reshape(
        np.broadcast_shapes(a.shape, b.shape)
    )


def of_pow(data, *_):
    return of_maths(data) if data.dtype.kind == "f" else np.zeros(())


@dataclass(frozen=True)
class Operation:
    form: str
    ufunc: np.ufunc  # Whose types it has.
    nature: object = sharp
    own_slack: object = None
    function: object = None  # If not the ufunc.
    takes_complex: bool = False

    @property
    def arity(self):
        return self.form.count("{}")


def operator(symbol, ufunc, *more, **named):
    form = f"({{}} {symbol} {{}})" if ufunc.nin == 2 else f"({symbol}{{}})"
    return Operation(form, ufunc, *more, **named)


def call(name, ufunc, *more, **named):
    return Operation(f"{name}({', '.join(['{}'] * ufunc.nin)})", ufunc, *more, **named)


def maths(name, nature=smooth):
    ufunc = getattr(np, name)
    return call(name, ufunc, nature, of_maths, in_f64(ufunc))


ADD = operator("+", np.add, monotonic, takes_complex=True)
SUBTRACT = operator("-", np.subtract, monotonic, takes_complex=True)
MULTIPLY = operator("*", np.multiply, monotonic, if_complex(of_products), takes_complex=True)
DIVIDE = operator("/", np.true_divide, smooth, if_complex(of_products), takes_complex=True)
NEGATE = operator("-", np.negative, monotonic, takes_complex=True)
POWER = operator("**", np.power, sharp, of_pow, c_pow)
SQRT = call("sqrt", np.sqrt, smooth)
WHERE = Operation("where({}, {}, {})", np.add, takes_complex=True)
FMA = Operation("fma({}, {}, {})", np.hypot, monotonic, of_fma, in_f64(lambda a, b, c: a * b + c))
ARITHMETIC = [ADD, SUBTRACT, MULTIPLY, DIVIDE]
COMPARISONS = [
    operator("<", np.less, monotonic),
    operator("<=", np.less_equal, monotonic),
    operator(">", np.greater, monotonic),
    operator(">=", np.greater_equal, monotonic),
    operator("==", np.equal, takes_complex=True),
    operator("!=", np.not_equal, takes_complex=True),
]
OF_INTEGERS = [
    operator("//", np.floor_divide),
    operator("%", np.remainder),
    operator("&", np.bitwise_and),
    operator("|", np.bitwise_or),
    operator("^", np.bitwise_xor),
    operator("<<", np.left_shift),
    operator(">>", np.right_shift),
]
SMOOTH_MATHS = "acos asin atan cos cosh exp2 expm1 log log1p log2 log10 sin sinh tanh"
OPERATIONS = [
    *ARITHMETIC,
    *COMPARISONS,
    *OF_INTEGERS,
    NEGATE,
    POWER,
    SQRT,
    WHERE,
    FMA,
    replace(POWER, form="pow({}, {})"),
    operator("~", np.invert),
    *map(maths, [*SMOOTH_MATHS.split(), "acosh", "asinh", "atanh", "cbrt", "hypot"]),
    maths("tan", sharp),
    maths("atan2", sharp),
    call("exp", np.exp, smooth, of_exp, in_f64(np.exp), True),
    call("erf", np.sin, smooth, of_maths, in_f64(np.vectorize(math.erf, "d"))),
    call("erfc", np.sin, smooth, of_maths, in_f64(np.vectorize(math.erfc, "d"))),
    *(call(name, getattr(np, name), monotonic) for name in ("ceil", "floor", "trunc", "rint")),
    call("round", np.trunc, monotonic, None, c_round),
    call("fabs", np.fabs, monotonic),
    call("abs", np.absolute, monotonic, if_complex(of_maths), takes_complex=True),
    *(call(name, getattr(np, name), monotonic, of_extremes) for name in ("minimum", "maximum")),
    *(call(name, getattr(np, name), sharp, of_extremes) for name in ("fmin", "fmax")),
    call("fmod", np.fmod),
    call("ldexp", np.ldexp),
    call("copysign", np.copysign, sharp, of_signs),
    call("signbit", np.signbit, sharp, of_signs),
    *(call(n, getattr(np, n), takes_complex=True) for n in ("isnan", "isinf", "isfinite")),
    call("conj", np.conj, monotonic, takes_complex=True),
    call("real", np.absolute, monotonic, None, np.real, True),
    call("imag", np.absolute, monotonic, None, np.imag, True),
]


def stand_in(value):
    is_python = value.is_weak and value.type != "bool"
    return PYTHON_TYPES[value.type] if is_python else DTYPES[value.type]


def loop_of(operation, inputs, text):
    """The dtypes that NumPy takes the inputs to, and last that of the result."""
    types = [stand_in(value) for value in inputs]
    if operation is WHERE:
        common = np.result_type(*(t if isinstance(t, np.dtype) else t() for t in types[1:]))
        return [DTYPES["bool"], common, common, common]
    if operation is FMA:
        if any(value.kind != "f" for value in inputs):
            raise Unspecified
        return 4 * [np.result_type(*(t if isinstance(t, np.dtype) else t() for t in types))]
    if all(value.is_weak for value in inputs):
        types = [value.data.dtype for value in inputs]
    try:
        return list(operation.ufunc.resolve_dtypes((*types, None)))
    except TypeError:
        raise Refused(text) from None


def type_of_loop(loop, inputs):
    """Also widens the loop, where f16 and bf16 meet."""
    halves = {value.type for value in inputs} & {"f16", "bf16"}
    if len(halves) == 2:
        loop[:] = map(computed, loop)
    return "bf16" if loop[-1] == np.float16 and halves == {"bf16"} else NAMES[loop[-1]]


def check_fit(value, dtype, text):
    if value.is_weak and value.kind in "iu" and dtype.kind in "iu":
        if value.slack is not None:
            raise Unspecified
        if not np.iinfo(dtype).min <= int(value.data) <= np.iinfo(dtype).max:
            raise Refused(text)


def check_weak_arithmetic(operation, inputs):
    """Python's own integers and bools are not NumPy's, so only what is common is tried."""
    numbers = [abs(value.data.item()) for value in inputs if value.kind in "iu"]
    is_steep = operation.ufunc in (np.power, np.left_shift, np.right_shift, np.ldexp)
    is_negative = any(value.kind == "i" and value.data < 0 for value in inputs)
    if any(value.kind == "b" for value in inputs) or (is_steep and is_negative):
        raise Unspecified
    if max(numbers, default=0) > (12 if is_steep else 1 << 30):
        raise Unspecified


def is_whole_power(base, exponent):
    return (
        exponent.is_literal
        and exponent.kind != "c"
        and (base.kind == "c" or not base.is_weak)
        and exponent.data.item() in range(-16, 17)
        and (exponent.data != 0 or base.kind == "c")
    )


def apply(operation, *inputs):
    text = operation.form.format(*(value.text for value in inputs))
    is_weak = all(value.is_weak for value in inputs)
    if is_weak:
        check_weak_arithmetic(operation, inputs)
    if operation.ufunc is np.ldexp and (inputs[0].is_weak or inputs[1].type == "u64"):
        raise Unspecified
    loop = loop_of(operation, inputs, text)
    name = type_of_loop(loop, inputs[1:] if operation is WHERE else inputs)
    if operation.ufunc is np.power:
        operation = way_of_power(operation, loop, *inputs)
    if not operation.takes_complex and any(value.kind == "c" for value in inputs):
        raise Refused(text)
    if operation in COMPARISONS and all(value.kind in "biu" for value in inputs):
        loop = [value.data.dtype for value in inputs] + loop[-1:]
    elif operation in COMPARISONS and loop[0] == np.float16:
        half = "bf16" if "bf16" in (value.type for value in inputs) else "f16"
        inputs = [cast(value, half) if value.is_weak else value for value in inputs]
    if operation.ufunc is np.ldexp:
        inputs = [inputs[0], replace(inputs[1], is_weak=False)]
        loop[1] = DTYPES["i64"]
    has_integers = any(value.kind in "iu" and not value.is_weak for value in inputs)
    if name == "i64" and not has_integers and any(value.type == "u64" for value in inputs):
        raise Unspecified  # NumPy refuses bools + 2**63, which the library takes as u64.
    for value, dtype in zip(inputs, loop, strict=False):
        check_fit(value, dtype, text)
    inputs = [converted(value, computed(dtype)) for value, dtype in zip(inputs, loop, strict=False)]
    if operation is WHERE:
        data, slack = evaluate(np.where, inputs, monotonic)
    else:
        function = operation.function or operation.ufunc
        data, slack = evaluate(function, inputs, operation.nature, operation.own_slack)
    assert data.dtype == computed(loop[-1]), text
    needs_f64 = not is_weak and (any(map(is_double, loop)) or any(x.needs_f64 for x in inputs))
    return Value(text, name, data, slack, is_weak, all(x.is_literal for x in inputs), needs_f64)


def way_of_power(operation, loop, base, exponent):
    if exponent.is_literal and loop[0].kind in "iu" and exponent.data < 0:
        raise Refused(operation.form.format(base.text, exponent.text))
    if exponent.is_literal and loop[0].kind == "f" and exponent.data == 0.5:
        return replace(operation, function=lambda a, _: np.sqrt(a), own_slack=None)
    if is_whole_power(base, exponent):
        return replace(operation, nature=smooth, own_slack=of_products, takes_complex=True)
    return operation


def converted(value, dtype, function=None):
    if value.data.dtype == dtype and not function:
        return value
    is_to_bool = dtype.kind == "b" and value.kind != "b"
    data, slack = evaluate(
        function or (lambda x: x.astype(dtype)), [value], sharp if is_to_bool else monotonic
    )
    return replace(value, data=data, slack=slack)


def rounded_to_bf16(x):
    x = np.asarray(x, np.longdouble)
    unit = np.ldexp(np.longdouble(1), np.maximum(np.frexp(x)[1] - 8, -133))
    return np.asarray(np.rint(x / unit) * unit).astype("f4")


def saturated(x, dtype):
    """NumPy leaves floats beyond an integer's range to the processor."""
    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
    x = x.astype("f8")
    inside = np.where((x > least) & (x < float(most + 1)), x, 0).astype(dtype)
    return np.where(x >= float(most + 1), dtype.type(most), np.where(x <= least, least, inside))


def cast(value, name):
    dtype = DTYPES[name]
    if value.kind == "c" and dtype.kind not in "cb":
        raise Refused(f"{name}({value.text})")
    function = None
    if name == "bf16":
        function = rounded_to_bf16
    elif name == "f16":
        function = lambda x: x.astype(dtype).astype("f4")  # noqa: E731
    elif value.kind == "f" and dtype.kind in "iu":
        function = lambda x: saturated(x, dtype)  # noqa: E731
    made = converted(value, computed(dtype), function)
    needs_f64 = value.needs_f64 or is_double(dtype)
    return Value(f"{name}({value.text})", name, made.data, made.slack, needs_f64=needs_f64)


REDUCTIONS = ["sum", "mean", "min", "max", "any", "all", "argmin", "argmax"]


def total_of_floats(kind, value, axis, keepdims):
    """A tree of sums loses far less than the bound that is allowed here."""
    data = value.data if value.kind in "fc" else value.data.astype("f8")
    wide = data.astype(np.result_type(data, "f8"))
    count = data.size if axis is None else data.shape[axis]
    sizes = np.abs(wide.real) + np.abs(wide.imag)
    size = np.where(np.isfinite(sizes), sizes, 0).sum(axis, keepdims=keepdims)
    total = np.asarray(wide.sum(axis, keepdims=keepdims))
    slack = rounding(total.astype(data.dtype), size, min(count, 64) + 2)
    slack = slack + unknown_where(size > np.finfo(data.dtype).max / 4)
    if value.kind == "c":
        slack = slack + unknown_where(~np.isfinite(total))
    if value.slack is not None:
        slack = slack + value.slack.sum(axis, keepdims=keepdims)
    if kind == "mean":
        total = total / np.float64(count)
        slack = slack / max(count, 1) + rounding(total.astype(data.dtype), 0, 1)
    return np.asarray(total).astype(data.dtype), np.asarray(slack)


def reduction(kind, value, axis, keepdims, arguments):
    text = f"{kind}({value.text}{arguments})"
    if value.kind == "c" and kind.endswith(("min", "max")):
        raise Refused(text)
    try:
        dtype = getattr(np, kind)(np.zeros(1, DTYPES[value.type])).dtype
        if kind == "mean" or (kind == "sum" and value.kind in "fc"):
            data, slack = total_of_floats(kind, value, axis, keepdims)
        else:
            data = np.asarray(getattr(np, kind)(value.data, axis, keepdims=keepdims))
            slack = of_extremes(data) + np.zeros(data.shape)
            if value.slack is not None:
                most = value.slack.max(axis, keepdims=keepdims, initial=0)
                slack = slack + (most if kind in ("min", "max") else unknown_where(most > 0))
    except ValueError:
        raise Refused(text) from None
    name = value.type if dtype == np.float16 else NAMES[dtype]
    needs_f64 = value.needs_f64 or is_double(dtype)
    return Value(text, name, data, np.asarray(slack) if slack.any() else None, needs_f64=needs_f64)


def wrong_elements(found, expected, slack):
    """Where there is no slack, even the sign of a zero counts."""
    apart = distance(found, expected)
    if found.dtype.kind == "f":
        apart = np.where(
            (apart == 0) & (found == 0), np.signbit(found) ^ np.signbit(expected), apart
        )
        apart = np.where((found == 0) & (expected == 0) & (slack > 0), 0, apart)
    return apart > slack
