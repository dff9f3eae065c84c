"""Where C, C++ and the devices' languages differ, a device does as the host does."""

import unittest

from probe import CPP, DEVICE, C, ProbeTest, alone, giving, kernel

AFTER_TGMATH = (*C, "-include", "tgmath.h")
WIDEST = 4 if DEVICE == "metal" else 8

MATHS = """
static inline int64_t in_helper(float x, int which) {
    const int64_t values[] = {sizeof fabs(x), sizeof fmax(x, 2), sizeof ebb_pow(x, 2), 4 * abs(x),
                              ebb_signbit(x) + 2 * ebb_isinf(x / 0), signbit(x) && !isinf(x)};
    return values[which];
}
""" + kernel("""
    const float x = (float)i - 0.75f;
    const int64_t values[] = {sizeof exp(x), sizeof pow(x, 2), sizeof fma(2, x, 1), 4 * abs(x),
                              signbit(x) + 2 * isinf(x / 0), abs(i - (INT64_C(1) << 40)) >> 38};
    for (int n = 0; n < 6; n++)
        ebb_at(out, n) = values[n], ebb_at(out, 6 + n) = in_helper(x, n);
""")

CONSTANTS = """
static const float speed = 0.25f;
EBB_CONSTANT float factor = 0.75f / speed;
float const twice[] = {2 * factor, INFINITY}, once = factor;
struct __attribute__((aligned(8))) tagged { int a; };
struct declared;
static const struct { int a; } pairs[2] = {{1}, {2}};
static inline int from_table(int64_t n) { static const int table[] = {5, 6}; return table[n]; }
"""

ENUMS = """
enum side { LEFT, RIGHT };
typedef enum { DOWN = -1, UP = 1 } way;
typedef struct { enum { SOFT, HARD } kind; } wall;
"""


class Meaning(ProbeTest):
    def test_a_body_has_the_kernels_maths_and_a_helper_the_hosts(self):
        in_body = [4, 4, 4, 3, 3, 4]
        for compiler, in_helper in (
            (C, [8, 8, 4, 0]),
            (AFTER_TGMATH, [4, 8, 4, 0]),
            (CPP, [4, 8, 4, 3]),
        ):
            with self.subTest(compiler):
                runs = self.runs(alone(MATHS), 12, compiler=compiler, flags=["-Wno-narrowing"])
                for run, widest in zip(runs, (8, WIDEST), strict=True):
                    expected = [*in_body, *(min(size, widest) for size in in_helper), 3, 1]
                    assert list(map(int, run.stdout.split())) == expected, run

    def test_constants_are_worked_out_from_others(self):
        text = CONSTANTS + giving(
            "factor",
            "twice[i] + once",
            "pairs[i + 1].a",
            "from_table(i)",
            "lround(factor - 5.5f) + llrintf(factor - 0.5f)",
        )
        self.check_gives(alone(text), [3, 9, 2, 5, -1])

    def test_enums_and_characters_count_as_on_the_host(self):
        body = "const enum side s = (enum side)i; const way w = UP; const wall plain = {};\n"
        body += "const char c = (char)(200 + i);\n"
        values = ["2 * s - 1", "LEFT - 1", "w - 2", "plain.kind - 1", "sizeof 'a'"]
        values += ["c", r"'\310'", "CHAR_MAX"]
        body += "".join(f"ebb_at(out, {n}) = {each};\n" for n, each in enumerate(values))
        files = alone(ENUMS + kernel(body))
        in_c = [2**32 - 1, -1, -1, 2**32 - 1, 4, 200, 200, 255]
        self.check_gives(files, in_c, flags=["-funsigned-char"])
        self.check_gives(
            files, [-1, -1, -1, -1, 1, -56, -56, 127], compiler=CPP, flags=["-fsigned-char"]
        )

    def test_an_enum_whose_values_differ_in_type_is_refused_in_the_other_language(self):
        files = alone("enum { WALL = 1, GHOST = 1u << 31 };" + giving("-WALL"))
        self.check_refused(files, "must_all_fit_an_int", compiler=CPP if DEVICE == "opencl" else C)

    def test_an_enum_in_a_helpers_maths_is_refused_in_cpp(self):
        text = ENUMS + "static inline float most(float x, way w) { return pow(x, (w)); }"
        self.check_refused(alone(text + giving("most(0, UP)")), "an enum in pow", compiler=CPP)

    def test_what_a_device_cannot_match_is_refused(self):
        text = "#include <assert.h>\nint calls;\n"
        text += "static inline int sign(float x) { return 1 - 2 * signbit(x); }"
        cases = {
            "ebb_at(out, 0) = calls;": "its own copy of calls",
            "static int seen; ebb_at(out, 0) = seen++;": "its own copy of seen",
            "ebb_at(out, 0) = sign(1);": "Write ebb_signbit",
            "ebb_at(out, 0) = (exp)(1.0f);": "cannot call exp in parentheses",
            "assert(i == 0);": "devices have no assert",
            "long const double x = 1;": "no long double",
            "ebb_at(out, 0) = 1.5L;": "Leave out the L of 1.5L",
            'ebb_at(out, 0) = sizeof "??!";': "trigraphs",
        }
        if DEVICE != "opencl":
            cases["ebb_at(out, 0) = sizeof(i < 2);"] = "differs between C and C++"
        self.check_each_refused(text, cases)

    @unittest.skipIf(DEVICE == "metal", "Metal's functions are in a namespace")
    def test_a_macro_of_the_build_is_not_the_devices_function(self):
        flags = ["-Dmax(a,b)=((a)+(b))"]
        self.check_refused(alone(giving("max(1, 2)")), "no kernel file defines max", flags=flags)

    @unittest.skipUnless(DEVICE == "metal", "only Metal has no f64")
    def test_a_helper_that_computes_in_double_is_refused_without_f64(self):
        text = "static inline float grown(float x) { return exp(x); }"
        self.check_refused(alone(text + giving("grown(1)")), "Write ebb_exp")
        self.check_refused(alone(giving("fmax(i + 16777217, 1)")), "cast them to float")
