"""Seeded kernels from the documented language give a device what they give the CPU, under each
compiler, in C and in C++. $SEEDS asks for more than one kernel.

Nothing here is undefined, and no product is rounded, so a fused multiply-add changes no value.
"""

import os
import random
import shutil

from probe import DEVICE, ProbeTest, alone, kernel

COMPILERS = [("gcc", "-xc"), ("clang", "-xc"), ("g++", "-xc++"), ("clang++", "-xc++")]
PIECES = 40
HAS_F64 = DEVICE != "metal"

INTEGERS = ["bool", "char", "signed char", "unsigned char", "short", "int", "unsigned", "long"]
INTEGERS += ["long long", "unsigned long long", "size_t", "int8_t", "uint16_t", "int32_t"]
INTEGERS += ["uint64_t", "enum side", "way"]
REALS = ["float", "double"] if HAS_F64 else ["float"]
LITERALS = ["3", "3u", "5L", "7LL", "0x9ULL", "017", "'a'", r"'\377'", "true", "RIGHT", "DOWN"]
LITERALS += ["UINT_MAX", "CHAR_MIN", "INT64_C(9)", "SCALE", "WIDE(6)"]
TESTS = ["ebb_signbit", "ebb_isinf", "isnan", "isfinite"]
IN_CONDITIONS = ["-1", "2u", "0", "7", "SCALE", "'a'", "INT_MAX", "defined(bool)"]
IN_CONDITIONS += ["defined __clang__", "defined(__cplusplus)", "__GNUC__", "CHAR_MIN"]
COMPARISONS = ["<", "<=", "==", "!=", ">", "&&", "||"]

DEFINITIONS = """
#ifndef SCALE
#define SCALE 2
#endif
EBB_KERNEL_SETTING(SCALE);
#define WIDE(n) n##LL
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
enum side { LEFT, RIGHT };
typedef enum { DOWN = -1, FLAT, UP } way;
typedef struct { int64_t whole; float part; } mixed;
static const int16_t steps[] = {-3, 5, 8, 13};
EBB_CONSTANT float half = 0.5f;
EBB_CONSTANT float quarter = half * half;
"""


class Generator:
    """Every expression depends on a variable `zero`, which no compiler can know."""

    def __init__(self, seed):
        self.draw = random.Random(seed)
        self.prefixes = [""]

    def pick(self, *choices):
        choice = self.draw.choice(choices)
        return choice() if callable(choice) else choice

    def variable(self):
        kind = self.pick(*INTEGERS)
        value = (
            self.draw.randrange(2) if kind in ("enum side", "way") else self.draw.randint(-200, 200)
        )
        return f"(({kind})(zero + {value}))"

    def integer(self, depth):
        if depth == 0:
            return self.pick(self.variable, self.variable, self.pick(*LITERALS))
        a, b = self.integer(depth - 1), self.integer(self.draw.randrange(depth))
        return self.pick(
            f"({a} {self.pick(*'+-&|^', *COMPARISONS)} {b})",
            f"({a} {self.pick('* 3', '/ 7', '% 5', '>> 2')})",
            f"({self.pick(*'-~!')} {a})",
            f"LARGER(+{a}, +{b})",
            f"steps[{a} & 3]",
            f"{self.name('abs')}((int8_t){a})",
            lambda: f"{self.pick(*TESTS)}({self.real(depth - 1)})",
        )

    def name(self, function):
        return self.pick(*self.prefixes) + function

    def real(self, depth):
        if depth == 0:
            return self.pick(
                "quarter", f"(({self.pick(*REALS)})zero + {self.draw.randint(-99, 99) / 8}f)"
            )
        a, b = self.real(depth - 1), self.pick(self.real(depth - 1), f"(+{self.integer(0)})")
        return self.pick(
            f"({a} {self.pick(*'+-')} {b})",
            f"({a} * {self.pick('2', '-0.5f', 'half')})",
            f"{self.name(self.pick('fabs', 'floor', 'ceil', 'rint', 'round', 'trunc'))}({a})",
            f"{self.name(self.pick('fmax', 'fmin', 'copysign'))}({a}, {b})",
            f"{self.name('fma')}({a}, 2, {b})",
            f"{self.name('ldexp')}({a}, 2)",
            f"ebb_abs({a})",
        )

    def observed(self):
        """An expression that shows another's value, its size and whether it has a sign."""
        if self.draw.random() < 0.4:
            real = self.real(3)
            return f"(int64_t)(fminf(fabsf((float){real}), 1e9f) * 8) * 16 + sizeof({real} + 0)"
        integer = self.integer(3)
        return f"(uint64_t){integer} * 32 + 2 * sizeof({integer} + 0) + ({integer} * 0 - 1 < 0)"

    def condition(self, depth):
        if depth == 0:
            return self.pick(*IN_CONDITIONS)
        a, b = self.condition(depth - 1), self.condition(depth - 1)
        return self.pick(
            f"{a} {self.pick(*'+-&|^', *COMPARISONS)} {b}",
            f"({a}) {self.pick('* 3', '/ 2', '% 5')}",
            f"{self.pick(*'-~!')}({a})",
            f"({a} ? {b} : -1)",
        )

    def piece(self, number):
        """Gives what stands before the kernel, and statements that set one element."""
        element = f"ebb_at(out, {number})"
        form = self.draw.randrange(4)
        self.prefixes = ["", "ebb_"] if HAS_F64 or form != 0 else ["ebb_"]
        value = self.observed()
        if form == 0:
            helper = f"static inline int64_t helper_{number}(int zero) {{ return {value}; }}"
            return helper, f"{element} = helper_{number}(zero);"
        if form == 1:
            macro = f"#define VALUE_{number}(zero) ({value})"
            test = (
                f"#if {self.condition(3)}\n{macro}\n#else\n#define VALUE_{number}(zero) 1\n#endif"
            )
            return test, f"{element} = VALUE_{number}(zero * 1);"
        if form == 2:
            loop = f"for (int k = 0; k < 3; k++) if (k != 1) local.whole ^= ({value}) >> k;"
            return "", f"{{ mixed local = {{1, half}}; {loop} {element} = local.whole; }}"
        return "", f"{element} = {value};"

    def file(self):
        before, body = zip(*map(self.piece, range(PIECES)), strict=True)
        start = "const int zero = (int)ebb_at(out, i);\n"
        return DEFINITIONS + "\n".join(before) + kernel(start + "\n".join(body)), body


class Differential(ProbeTest):
    def test_generated_kernels_agree(self):
        compilers = [each for each in COMPILERS if shutil.which(each[0])]
        assert compilers
        for seed in range(int(os.environ.get("SEEDS", "1"))):
            text, body = Generator(f"{DEVICE} {seed}").file()
            flags = ["-DSCALE=(4 + 1)", "-funsigned-char"] if seed % 2 else []
            for compiler in compilers:
                with self.subTest(seed=seed, compiler=compiler):
                    runs = self.runs(alone(text), PIECES, flags, compiler)
                    assert all(run.returncode == 0 for run in runs), runs
                    values = (run.stdout.split() for run in runs)
                    for statement, on_cpu, on_device in zip(body, *values, strict=True):
                        assert on_cpu == on_device, (statement, on_cpu, on_device)
