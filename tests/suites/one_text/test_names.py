"""The standard headers' constants have the host's values, and a device's own names are free."""

import os
import re
import subprocess
import unittest
from pathlib import Path

from probe import DEVICE, ProbeTest, embed, giving, kernel


def preprocessed(text, *flags):
    command = [os.environ["CC"], "-E", *flags, "-xc", "-"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def integer_limits():
    headers = "#include <limits.h>\n#include <stdint.h>\n#include <float.h>\n"
    names = re.findall(r"#define ([A-Z]\w+) ", preprocessed(headers, "-std=c11", "-dM"))
    is_floating = re.compile(r"(FLT|L?DBL)_(MAX|MIN|TRUE_MIN|EPSILON|ROUNDS)")
    return sorted(name for name in names if not is_floating.fullmatch(name))


def opencl_functions():
    """Those in clang's header of the whole language, less the names that C has too."""
    clang = subprocess.run(["clang", "-print-resource-dir"], capture_output=True, text=True)
    header = Path(clang.stdout.strip(), "include/opencl-c.h").read_text()
    declared = set(re.findall(r"^[^#/*\n]*__ovld[^(\n]* ([a-z]\w+)\(", header, re.MULTILINE))
    standard = preprocessed("#include <math.h>\n#include <stdlib.h>\n#include <stdio.h>\n", "-dD")
    return sorted(declared - set(re.findall(r"\w+", standard)))


class Names(ProbeTest):
    def test_every_integer_limit_has_the_hosts_value_and_size(self):
        names = integer_limits()
        assert len(names) > 90
        body = "int n = 0;\n"
        for name in names:
            body += f"ebb_at(out, n++) = {name};\nebb_at(out, n++) = sizeof({name} + 0);\n"
            body += f"#if {name} > UINT16_MAX\nebb_at(out, n) = 1;\n#endif\nn++;\n"
        self.check_agrees_with_cpu({"probe.h": embed("probe.h") + kernel(body)}, 3 * len(names))

    @unittest.skipUnless(DEVICE == "opencl", "only OpenCL has these names")
    def test_every_function_of_opencl_can_be_a_users_own(self):
        names = opencl_functions()
        assert len(names) > 1000
        helpers = "".join(
            f"static inline int {name}(int x) {{ return x + 1; }}\n" for name in names
        )
        text = embed("probe.h") + helpers + giving(*(f"{name}(6)" for name in names))
        self.check_gives({"probe.h": text}, [7] * len(names))

    @unittest.skipIf(DEVICE == "metal", "Metal prints nothing")
    def test_only_a_formats_conversions_are_respelled(self):
        body = "#define SAY(format, ...) printf(format, __VA_ARGS__)\n"
        body += (
            r'SAY("-ll = %d, 100%%lld, %" "lld %3zu %s\n", 1, 1LL << 40, sizeof "%lld", "%lld");'
        )
        printed = ["-ll = 1, 100%lld, 1099511627776   5 %lld"]
        self.check_gives({"probe.h": embed("probe.h") + kernel(body)}, [0], printed=printed)

    @unittest.skipIf(DEVICE == "cuda", "NVRTC lacks these types")
    def test_types_that_the_host_has_too_need_no_declaration(self):
        text = "static inline uint sum(const ushort x) { return x + (ulong)1; }"
        self.check_gives({"probe.h": embed("probe.h") + text + giving("sum(2)")}, [3])

    @unittest.skipIf(DEVICE == "metal", "Metal's functions are in a namespace")
    def test_a_stand_in_for_the_host_leaves_the_device_its_own_function(self):
        function = "static inline float rsqrt(float x) { return 1 / sqrt(x); }"
        macro = "#define cospi(x) cos(M_PI * (x))"
        for start in (
            "#ifndef EBB_ON_DEVICE",
            "#if !defined(EBB_ON_DEVICE)",
            "#ifdef EBB_ON_DEVICE\n#else",
        ):
            text = f"{embed('probe.h')}{start}\n#if 1\n{function}\n#endif\n{macro}\n#endif"
            text += giving("rint(rsqrt(0.01f))", "rint(cospi(1.0f))")
            with self.subTest(start):
                self.check_gives({"probe.h": text}, [10, -1])
