"""Each case has the words of its first error, and then pairs of a right text and a wrong one."""

RIGHT = ["kernels.h", "main.c"]

# These go to every compiler even in the quick run.
EVERYWHERE = {"bare index", "undefined element", "too few arguments"}

# With these compilers the first error is right, but many follow it.
WORDY = {"undefined struct": ["gcc", "g++"], "item without a group": ["clang", "clang++"]}

A = "float a,"
Y = "EBB_ARRAY(float, 1) y"
X = "const EBB_ARRAY(float, 1) x"
HELPER = "EBB_ARRAY(float, 1) u"
SHARED = "EBB_SHARED(int, 64)"
TERM = "double, EBB_SUM"
BODY = "ebb_at(y, i) = a * ebb_at(x, i) + ebb_at(y, i)"
LAUNCH = "saxpy, (n), w, 2, v"
REDUCE = "ebb_reduce(s, total, (n), boxed, w)"

UNKNOWN = r"write EBB_VALUE\(type\)"
POINTER = "USE_EBB_ARRAY_AND_NOT_A_POINTER"
INDICES = r"parentheses: write \(i\)"
NOTHING = "declare at least one"
NUMBER = "write int8_t or uint8_t for char, double for long double, and ebb_c64"
COMBINER = "a type and then a combiner"
ARGUMENTS = "wrong number .*of arguments.*one for each parameter"
RANK = "give ebb_at as many as the rank"
CONST = "read-only|const"
ATOMIC = "[gG]eneric|wrong element for an atomic"

CASES = {
    # Parameters and fields.
    "typedef": ["real a.*" + UNKNOWN, A, "real a,"],
    "enum": [UNKNOWN, A, "enum edge a,"],
    "struct": [UNKNOWN, A, "struct pair a,"],
    "bare struct of arrays": ["EBB_STRUCT", "EBB_STRUCT(box) b", "box b"],
    "undefined struct": ["EBB_DEFINE_STRUCT", "EBB_STRUCT(box) b", "EBB_STRUCT(pair) b"],
    "typedef field": [UNKNOWN, "double scale", "real scale"],
    "pointers": [POINTER, Y, "float *y", X, "const float *x", BODY, "y[i] += a * x[i]"],
    "pointer to const": [POINTER, X, "unsigned long const *x"],
    "pointer field": [POINTER, "EBB_ARRAY(double, 1) values", "double *values"],
    "pointer as a value": [
        "cannot be a pointer",
        "double scale",
        "double scale, EBB_VALUE(int *) p",
    ],
    "C array": ["NOT_A_C_ARRAY", A, "float a[3],"],
    "no name": ["a type and a name", A, "float,"],
    "host array": ["in a kernel, write EBB_ARRAY", Y, "ebb_array y"],
    "char": [NUMBER, A, "char a,"],
    "long double": [NUMBER, A, "long double a,"],
    "complex": [NUMBER, A, "float _Complex a,"],
    "std": ["nothing from std", A, "std::size_t a,"],
    "no parameters": [NOTHING, f", {Y}, {A} {X}", ""],
    "last comma": [NOTHING, X, X + ","],
    "33 parameters": ["more than 32", A, "".join(f"int a{n}, " for n in range(30)) + A],
    "shared without a group": ["EBB_GROUP_KERNEL", A, A + SHARED + " tile,"],
    # Arrays.
    "rank 7": ["rank 7: write a digit from 0 to 6", Y, "EBB_ARRAY(float, 7) y"],
    "rank 7 in a helper": ["rank 7", HELPER, "EBB_ARRAY(float, 7) u"],
    "no rank": ["an element and a rank", Y, "EBB_ARRAY(float) y"],
    "const element": ["const in front", X, "EBB_ARRAY(const float, 1) x"],
    "char element": [NUMBER, Y, "EBB_ARRAY(char, 1) y"],
    "dtype as element": ["number type such as float", Y, "EBB_ARRAY(EBB_F32, 1) y"],
    "tag as element": ["make a typedef", "(pair, 1)", "(struct pair, 1)"],
    "undefined element": ["write EBB_DEFINE_ELEMENT", "EBB_DEFINE_ELEMENT(pair);", ""],
    "undefined elements": [
        "EBB_DEFINE_ELEMENT",
        "(float, 1) y",
        "(real, 1) y",
        "(float, 1) x",
        "(real, 1) x",
    ],
    "undefined element in a helper": ["EBB_DEFINE_ELEMENT", HELPER, "EBB_ARRAY(real, 1) u"],
    "undefined shared element": ["EBB_DEFINE_ELEMENT", SHARED, "EBB_SHARED(real, 64)"],
    "misspelt element": [
        "use a number type",
        "(float, 1) y",
        "(flaot, 1) y",
        "(float, 1) x",
        "(flaot, 1) x",
    ],
    "number defined as element": ["already", "ELEMENT(pair)", "ELEMENT(float)"],
    "shared without dims": ["one to three dims", SHARED, "EBB_SHARED(int)"],
    # What stands before the parameters.
    "no kernel name": ["name is missing", "saxpy, (i)", "(i)"],
    "bare index": [INDICES, "(i),", "i,"],
    "no indices": [INDICES, "(i), ", ""],
    "empty indices": [INDICES, "(k),", "(),"],
    "typed index": ["int i has a type", "(i),", "(int i),"],
    "four indices": ["more than three indices", "(i),", "(i, j, k, l),"],
    "indices apart": ["share one pair", "(i),", "(i), (j),"],
    "no combiner": [COMBINER, TERM, "double"],
    "no term type": [COMBINER, TERM, "EBB_SUM"],
    "no type or combiner": [COMBINER, TERM + ", ", ""],
    "operator as combiner": ["EBB_SUM", TERM, "double, +"],
    "greatest complex": ["has no order", TERM, "ebb_c64, EBB_MAX"],
    "large term": [
        "up to 256 bytes",
        "float low, high",
        "float low, high, more[63]",
        "EBB_SUM",
        "first",
        "(k), double",
        "(k), pair",
        "typedef float real;",
        "#define first(a, b) ((void)b, a)",
        "b.scale * ebb_at(b.values, k)",
        "ebb_at(pairs, k)",
    ],
    "no shape": ["needs a shape", "(64), ", ""],
    "bare shape": ["needs a shape", "(64), ", "64, "],
    # Bodies.
    "too many indices": [RANK, "ebb_at(x, i)", "ebb_at(x, i, 0)"],
    "too few indices": [RANK, "(float, 1) y", "(float, 2) y", "(float, 1) x", "(float, 2) x"],
    "brackets": ["subscripted value|write ebb_at", BODY, "y[i] = a * x[i] + y[i]"],
    "element of a host array": ["ebb_at", "box boxed", "ebb_at(v, 0) = 1; box boxed"],
    "element of a C array": ["ebb_at takes", BODY, "float z[2]; ebb_at(z, 0) = ebb_at(z, 1)"],
    "write to const": [CONST, "ebb_at(y, i) =", "ebb_at(x, i) ="],
    "write to a const struct": [CONST, "return b.scale *", "return ebb_at(b.values, k) ="],
    "atomic on int16_t": [
        ATOMIC,
        Y,
        "EBB_ARRAY(int16_t, 1) y",
        BODY,
        "ebb_atomic_add(ebb_at(y, i), 1)",
    ],
    "atomic on const": [ATOMIC, BODY, "ebb_atomic_add(ebb_at(x, i), 1)"],
    "item of another rank": ["group_is_of_rank_2", "ITEM (j)", "ITEM (j, k)"],
    "item without a group": ["ebb_internal_shape", BODY, "EBB_EACH_ITEM (j) {}"],
    "initialised per item": [
        "expected",
        "EBB_EACH_ITEM (j)",
        "EBB_PER_ITEM(int, sum) = 0; EBB_EACH_ITEM (j)",
    ],
    # Launches.
    "too few arguments": [ARGUMENTS, LAUNCH, "saxpy, (n), w, v"],
    "too many arguments": [ARGUMENTS, LAUNCH, LAUNCH + ", n"],
    "no arguments": [ARGUMENTS + "|expected .*expression", "(1), w", "(1)"],
    "argument for shared": [ARGUMENTS, "(1), w", "(1), w, v"],
    "too few to reduce": [ARGUMENTS, "boxed, w)", "boxed)"],
    "array for a struct": ["incompatible type|" + ARGUMENTS, "boxed, w)", "v, w)"],
    "bare range": [r"write \(n\)", LAUNCH, "saxpy, n, w, 2, v"],
    "range with a cast": [r"write \(n\)", "total, (n)", "total, (int)n"],
    "range of two dims": ["one for each index", LAUNCH, "saxpy, (n, n), w, 2, v"],
    "misspelt kernel": [
        "no kernel has this name|saxpi.*did you mean",
        "(saxpy, (n)",
        "(saxpi, (n)",
    ],
    "launched reduction": ["ebb_reduce is for", LAUNCH, "total, (n), boxed, w"],
    "reduced kernel": ["ebb_reduce is for", REDUCE, f"ebb_reduce(s, {LAUNCH})"],
    "no scope": ["write the scope", "ebb_reduce(s, ", "ebb_reduce("],
}
