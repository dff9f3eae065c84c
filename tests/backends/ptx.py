"""Reads the PTX that NVRTC makes of the operations. Takes the program test_simulated."""

import os
import re
import subprocess
import sys

WIDE = r"\.(v2\.[bfu]64|v4\.[bfu]32)"
LOAD = r"ld\.global(\.nc)?" + WIDE
STORE = r"st\.global" + WIDE
EXPECTED = {
    "fill_uint64_t": [STORE],
    "add_float": [LOAD, STORE],
    "add_double": [LOAD, STORE],
    "add_ebb_f16": [LOAD, STORE, r"cvt\.f32\.f16", r"cvt\.rn\.f16\.f32"],
    "add_uint8_t": [LOAD, STORE],
    "axpy_float": [LOAD, STORE],
    "float_to_ebb_f16": [LOAD, STORE],
    "sum_of_float": [LOAD],
    "sum_of_ebb_f16": [LOAD],
    "tiled_gemm_float": [r"ld\.shared", r"bar(rier)?\.sync", r"fma\.rn\.f32"],
}

# A division, or a product of two 64-bit numbers. mul.wide takes two of 32 bits.
COSTLY = r"\b((div|rem)\.[su]\d+|(mul|mad)\.(lo|hi)\.[su]64)"
FOUR_LOADS = r"(?s)(ld\.global(\.nc)?\.[bfu]32.*){4}"
FOUR_STORES = r"(?s)(st\.global\.[bfu]32.*){4}"
BARRIER = r"bar(?:rier)?\.sync"


def blocks_of(entry):
    """Gives the text of each basic block, and the blocks that can follow each."""
    texts = re.sub(r"(?m)^(?=\$L__BB)|\b(?:bra|ret)\b.*", r"\g<0>\f", entry).split("\f")
    labels = {m[1]: i for i, text in enumerate(texts) if (m := re.match(r"(\$L__\w+):", text))}
    following = []
    for i, text in enumerate(texts):
        jumps = [labels[label] for label in re.findall(r"bra(?:\.uni)?\s+(\S+);", text)]
        goes_on = i + 1 < len(texts) and not re.search(r"(?m)^\s*(bra|ret)\b", text)
        following.append(jumps + [i + 1] * goes_on)
    return texts, following


def has_cheap_way(entry, pattern, is_loop):
    """Whether a block with the pattern is reached without COSTLY instructions.

    For a loop, the way leads from that block back to itself, and else from the entry's start.
    """
    texts, following = blocks_of(entry)
    cheap = {i for i, text in enumerate(texts) if not re.search(COSTLY, text)}
    for goal in (i for i in cheap if re.search(pattern, texts[i])):
        seen, due = set(), list(following[goal if is_loop else 0])
        while due:
            block = due.pop()
            if block in cheap - seen:
                seen.add(block)
                due += following[block]
        if goal in seen:
            return True
    return False


TESTS = ["rows_in_packs", "view_of_three_axes", "neighbouring_threads"]
command = [sys.argv[1], "cuda", *TESTS]
ptx = subprocess.check_output(command, env={**os.environ, "SIM_PRINT_PTX": "1"}, text=True)
ptx = re.sub(r"(?m)^\s*(\.loc|//).*\n", "", ptx)
entries = dict(re.findall(r"\.entry ebb_kernel_(\w+)(.*?)\n}\n", ptx, re.S))
faults = [
    f"{kernel} has no {pattern}"
    for kernel, patterns in EXPECTED.items()
    for pattern in patterns
    if not re.search(pattern, entries[kernel])
]
faults += [f"{kernel} uses local memory" for kernel in EXPECTED if ".local" in entries[kernel]]
faults += [
    f"{kernel} divides or multiplies in 64 bits on every way to {pattern}"
    for kernel, pattern, is_loop in [
        ("add_float", STORE, False),
        ("add_float", FOUR_STORES, False),
        ("sum_of_float", LOAD, True),
        ("sum_of_float", FOUR_LOADS, True),
    ]
    if not has_cheap_way(entries[kernel], pattern, is_loop)
]
if re.search(r"\b(div|rem)\.", entries["sum_columns"]):
    faults.append("a user's reduction divides")
faults += [
    f"{kernel} has barriers back to back"
    for kernel, entry in entries.items()
    if re.search(rf"{BARRIER}[^;]*;\s*{BARRIER}", entry)
]
sys.exit("\n".join(faults) or None)
