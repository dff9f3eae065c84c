"""A device gets the host's value of each macro, or refuses the kernel with the line to add."""

from probe import CPP, DEVICE, C, ProbeTest, alone, embed, giving

SETTINGS = """
#ifndef GRAVITY
#define GRAVITY 9.75f
#endif
#if !defined(REAL)
#define REAL float
#endif
#ifndef SQUARE
#define SQUARE(x) ((x) * (x))
#endif
EBB_KERNEL_SETTING(GRAVITY);
EBB_KERNEL_SETTING(REAL);
EBB_KERNEL_SETTING(SQUARE(x));
#ifdef DAMPED
enum { DAMPING = 1 };
#else
enum { DAMPING = 0 };
#endif
EBB_KERNEL_SETTING(DAMPED);
EBB_KERNEL_SETTING(WEIGHTS);
EBB_KERNEL_SETTING(LIMIT);
#ifndef LIMIT
#define LIMIT 7
#define WEIGHTS 1, 2
#endif
static const int weights[] = {WEIGHTS};
""" + giving("4 * GRAVITY", "sizeof(REAL)", "SQUARE(3.0f)", "DAMPING", "weights[1]", "LIMIT > 8")

EXPANSIONS = r"""
#define EMPTY
#define SAME(...) __VA_ARGS__
#define TEXT(...) #__VA_ARGS__
#define EXPANDED_TEXT(...) TEXT(__VA_ARGS__)
#define GLUE(a, b) a##b
#define GLUE_3(a, b, c) a##b##c
#define SUM(first, ...) (first __VA_OPT__(+ second_of(0, __VA_ARGS__)))
#define THIRD(a, b, c, ...) c
#define COUNT(rest...) THIRD(0, ##rest, 1, 0)
#define LATER() SAME
#define MINUS -
#define HALF_OF_TYPE long
#define SUFFIX(n, suffix) GLUE(n, suffix)
#define UNIQUE(n) GLUE(unique_, n)
static inline int second_of(int a, int b) { return b; }
enum { itself = 2, ping = 3, UNIQUE(__COUNTER__), fluxLL = 9 };
#define itself (itself + 1)
#define ping pong
#define pong (ping * 2)
"""


class Settings(ProbeTest):
    def test_settings_have_their_defaults_or_the_builds_values(self):
        self.check_gives(alone(SETTINGS), [39, 4, 9, 0, 2, 0])
        flags = [
            "-DGRAVITY=1.5f",
            "-DREAL=long long",
            "-DSQUARE(v)=(pow(v, 3) + sizeof ebb_exp(v))",
        ]
        flags += ["-DDAMPED=", "-DWEIGHTS=4,5,6", "-DLIMIT=INFINITY"]
        self.check_gives(alone(SETTINGS), [6, 8, 31, 1, 5, 1], flags=flags)

    def test_a_setting_may_call_the_maths(self):
        flags = ["-DF(v)=(ebb_pow(v, 2) + ebb_abs(v) + isinf(v / 0) + signbit(v) + isnan(v))"]
        for compiler in (C, CPP):
            files = alone("EBB_KERNEL_SETTING(F(v));" + giving("F(-3.0f)"))
            self.check_gives(files, [14], flags=flags, compiler=compiler)

    def test_a_header_is_read_once_for_each_value(self):
        generic = embed("generic.h") + "EBB_KERNEL_SETTING(NAME);\nEBB_KERNEL_SETTING(T);\n"
        generic += (
            "EBB_KERNEL(NAME, (i), EBB_ARRAY(int64_t, 1) out) { ebb_at(out, 0) = sizeof(T); }"
        )
        generic += "\n#undef NAME\n#undef T\n"
        uses = "".join(
            f'#define NAME {name}\n#define T {kind}\n#include "generic.h"\n'
            for name, kind in (("before", "int8_t"), ("probe", "int16_t"), ("after", "float"))
        )
        self.check_gives({"probe.h": uses, "generic.h": generic}, [2])

    def test_what_the_build_may_change_is_refused(self):
        text = "#ifndef GRAVITY\n#define GRAVITY 9\n#define IS_DEFAULT 1\n#endif\n"
        text += "#ifndef TWICE\n#define TWICE(x) (2 * (x))\n#endif\n"
        text += "#ifndef EBB_ON_DEVICE\n#define ON_HOST 1\n#endif\n"
        text += "static inline int damped(void) {\n#if DAMPING > 1\nreturn 1;\n#endif\nreturn 0; }"
        self.check_each_refused(
            text,
            {
                "ebb_at(out, 0) = GRAVITY;": "After its #endif, add EBB_KERNEL_SETTING(GRAVITY);",
                "ebb_at(out, 0) = TWICE(1);": "add EBB_KERNEL_SETTING(TWICE(x));",
                "ebb_at(out, 0) = IS_DEFAULT;": "at probe.h:3, a condition tests GRAVITY",
                "ebb_at(out, 0) = damped();": "add EBB_KERNEL_SETTING(DAMPING);",
                "ebb_at(out, 0) = ON_HOST;": "add EBB_KERNEL_SETTING(NAME)",
                "#ifdef __AVX2__\nreturn;\n#endif": "add EBB_KERNEL_SETTING(__AVX2__);",
                "#if 1 && defined(FAST)\n#else\nreturn;\n#endif": "EBB_KERNEL_SETTING(FAST);",
                "#if __has_attribute(cold)\nreturn;\n#endif": "the `__has_attribute`",
                "ebb_at(out, 0) = __GNUC_PATCHLEVEL__;": "EBB_KERNEL_SETTING(__GNUC_PATCHLEVEL__);",
                "ebb_at(out, 0) = __COUNTER__;": "the value of __COUNTER__",
                "#if 0 && FAST || !(1 || FAST)\nreturn;\n#elif FAST\n#define UNUSED\n#endif": None,
            },
        )

    def test_a_setting_that_cannot_be_exact_is_refused(self):
        changed = "#define T int\nEBB_KERNEL_SETTING(F(x));\n#undef T\n#define T float\n"
        for text, flag, message in (
            (changed + "enum { A = sizeof F(1) };", "-DF(x)=((T)(x))", "T changes"),
            (
                "EBB_KERNEL_SETTING(F);\n#ifdef F\nenum { A = F(1) };\n#endif",
                "-DF(x)=x",
                "parameters",
            ),
            (
                "EBB_KERNEL_SETTING(F(re));\nenum { A = sizeof F(1) };",
                "-DF(x)=((ebb_c64){x}.re)",
                "has a member",
            ),
            (
                "EBB_KERNEL_SETTING(F(x));\nenum { A = sizeof F(1) };",
                "-DF(x)=#x",
                "makes a string of a parameter",
            ),
        ):
            with self.subTest(text):
                self.check_refused(alone(text + giving("1")), message, flags=[flag])

    def test_the_hosts_language_and_compiler_are_known(self):
        text = '#ifdef __cplusplus\nextern "C" {\n#endif\n'
        names = ["__cplusplus", "__GNUC__", "__STDC_VERSION__", "EBB_KERNEL", "_MSC_VER"]
        for number, name in enumerate(names):
            text += (
                f"#ifdef {name}\n#define HAS_{number} 1\n#else\n#define HAS_{number} 0\n#endif\n"
            )
        text += giving(*(f"HAS_{number}" for number in range(len(names))))
        text += "#ifdef __cplusplus\n}\n#endif\n"
        self.check_gives(alone(text), [0, 1, 1, 1, 0])
        self.check_gives(alone(text), [1, 1, 0, 1, 0], compiler=CPP)

    def test_a_devices_compiler_is_known(self):
        text = (
            "#if __CUDA_ARCH__ >= 500\n#define WHERE 1\n#elif __OPENCL_VERSION__ >= CL_VERSION_1_2"
        )
        text += " && defined cl_khr_byte_addressable_store\n#define WHERE 2\n"
        text += "#elif defined(__METAL_VERSION__)\n#define WHERE 3\n#else\n#define WHERE 0\n#endif"
        runs = self.runs(alone(text + giving("WHERE")), 1)
        assert [int(run.stdout) for run in runs] == [
            0,
            ["cuda", "opencl", "metal"].index(DEVICE) + 1,
        ]

    def test_macros_expand_as_on_the_host(self):
        cases = {
            "SAME(itself)": 3,
            "ping": 6,
            "LATER()(5)": 5,
            "SUM(1) + SUM(2, 30) + SUM(400, EMPTY)": 433,
            "10 * COUNT() + COUNT(a)": 1,
            "GLUE_3(1, , 3) + GLUE_3(, , 4) + GLUE(, 1) GLUE(, )": 18,
            "1 -MINUS 1": 2,
            r"""sizeof TEXT( a  +"\n"  '"' )""": len(r"""a +"\n" '"'""") + 1,
            "sizeof EXPANDED_TEXT(long long local,itself)": len("long long local,(itself + 1)") + 1,
            "sizeof(HALF_OF_TYPE HALF_OF_TYPE)": 8,
            "~SUFFIX(0, ULL) >> 60": 15,
            "sizeof SUFFIX(1, LL) + SUFFIX(flux, LL)": 17,
            "SAME(1\n#if 1\n+ 1\n#else\n, 2\n#endif\n)": 2,
        }
        self.check_gives(alone(EXPANSIONS + giving(*cases)), cases.values())

    def test_what_only_the_host_reads_never_matters(self):
        text = '#ifndef EBB_ON_DEVICE\n#include <string>\nconst char *a = R"x(\n#endif\n/* ")x";\n'
        text += "#ifdef FAST\nlong double b = 1'0.0L;\n#endif\n#else\n#define ONE 1\n#endif\n"
        self.check_gives(alone(text + giving("2")), [2], compiler=CPP)
