"""Seeded kernels in varied spelling give the values that were worked out here."""

import random

from probe import ProbeTest, embed, giving, kernel

SEEDS = range(3)
STATEMENTS = 60

# Each is a word of C++, OpenCL, CUDA or Metal, and an ordinary name in C.
NAMES = """thread device constant kernel local global private half new class this template
    namespace operator step min float4 uint2 as_float clz read_write threadgroup vertex dim3
    warpSize select all"""

GAPS = [" "] * 12 + ["\n", "\t", "\r\n", " \\\n", '/* 1/4" */', "/* it's long long */", "/**/"]
GAPS += ['// (int){ " \n', "/* // */", "// /*\n", "/*\n#include <absent.h>\n*/"]

DEFINITIONS = """
struct pair { int first, second; };
typedef struct pair couple;
#define NAME(f) f##_i64
#define WIDE long long
#define PAIR(a, b) (struct pair){a, b}
#define TEXT(x) #x
static inline int64_t NAME(three)(void) { return 3; }
static inline int difference(couple both) { return both.first - both.second; }
"""


def wide_type(draw):
    words = ["long", "long", *draw.choice([[], ["int"]]), *draw.choice([[], ["const"]])]
    words += draw.choice([[], ["signed"], ["unsigned"]])
    draw.shuffle(words)
    return draw.choice([" ".join(words), "WIDE", "long"])


def leaf(draw):
    """Gives words with a space between them, and their value."""
    a, b = draw.randrange(100), draw.randrange(100)
    suffix = draw.choice(["ull", "ULL", "llu", "LLU", "uLL"])
    text = draw.choice(["%lld", "ll", "-ll", "//", "/*", "thread", "1LL", "(int){", "it's"])
    return draw.choice(
        [
            (draw.choice([f"{a}", f"{a:#x}", f"0{a:o}"]) + draw.choice(["", "ll", "LL", "u"]), a),
            (f"( ~ 0{suffix} >> {a % 30 + 34} )", 2 ** (30 - a % 30) - 1),
            (f"sizeof ( {wide_type(draw)} )", 8),
            (f'sizeof "{text}"', len(text) + 1),
            (f'"{text}" [ 1 ]', ord(text[1])),
            ("sizeof TEXT(1+2)", 4),
            draw.choice([("'\"'", 34), (r"'\''", 39), (r"'\\'", 92), ("'l'", 108)]),
            ("NAME ( three ) ( )", 3),
            (f"difference ( ( {draw.choice(['struct pair', 'couple'])} ) {{ {a} , {b} }} )", a - b),
            (f"( struct pair ) {{ . first = {a} , . second = {b} }} . second", b),
            (f"PAIR ( {a} , {b} ) . first", a),
            (f"( int ) {a}.5e+0f", a),
        ]
    )


def expression(draw, depth):
    if depth == 0:
        words, value = leaf(draw)
        return f"( int64_t ) ( {words} )", value
    (left, a), (right, b) = (expression(draw, draw.randrange(depth)) for _ in range(2))
    operator, value = draw.choice([("+", a + b), ("-", a - b), ("^", a ^ b), ("<", int(a < b))])
    return f"( {left} {operator} {right} )", value


def statement(draw, number):
    words, value = expression(draw, 3)
    name = draw.choice(NAMES.split())
    declared = draw.choice(["int64_t", wide_type(draw)])
    control = draw.choice(["", "if ( i == 0 )", "switch ( i ) case 0 :", "if ( i ) { } else"])
    return (
        f"{control} {{ {declared} {name} = {words} ; ebb_at ( out , {number} ) = {name} ; }}",
        value,
    )


def scrambled(draw, words):
    """Any gap may part two words, and a backslash may continue a line inside one."""
    text = ""
    for word in words.split():
        cut = draw.randrange(len(word))
        text += word[:cut] + "\\\n" + word[cut:] if draw.random() < 0.03 else word
        text += draw.choice(GAPS)
    return text


class Spellings(ProbeTest):
    def test_generated_kernels(self):
        for seed in SEEDS:
            draw = random.Random(seed)
            statements = [statement(draw, number) for number in range(STATEMENTS)]
            lines, values = zip(*statements, strict=True)
            body = scrambled(draw, " ".join(lines))
            with self.subTest(seed=seed):
                self.check_gives({"probe.h": embed("probe.h") + DEFINITIONS + kernel(body)}, values)

    def test_a_pasted_suffix_gives_64_bits_and_a_pasted_name_stays(self):
        text = "#define U64(n) n##ULL\n#define I64(n) (n ## LL)\n#define LOWER_LEFT(f) f##LL\n"
        text += "enum { fluxL = 1, fluxLL = 2 };"
        text += giving("~U64(0) >> 60", "sizeof I64(1)", "LOWER_LEFT(flux)")
        self.check_gives({"probe.h": embed("probe.h") + text}, [15, 8, 2])
