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

command = [sys.argv[1], "cuda", "rows_in_packs"]
ptx = subprocess.check_output(command, env={**os.environ, "SIM_PRINT_PTX": "1"}, text=True)
entries = dict(re.findall(r"\.entry ebb_kernel_(\w+)(.*?)\n}\n", ptx, re.S))
faults = [
    f"{kernel} has no {pattern}"
    for kernel, patterns in EXPECTED.items()
    for pattern in patterns
    if not re.search(pattern, entries[kernel])
]
faults += [f"{kernel} uses local memory" for kernel in EXPECTED if ".local" in entries[kernel]]
sys.exit("\n".join(faults) or None)
