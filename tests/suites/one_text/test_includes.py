"""A device reads the files that the host's compiler read, or refuses the kernel."""

from probe import ProbeTest, alone, embed, giving


def once(name, text):
    return f"#pragma once\n{embed(name)}{text}\n"


def defaulting_to(value):
    return f"#ifndef ORDER\n#define ORDER {value}\n#endif"


class Includes(ProbeTest):
    def test_a_parent_folders_header_is_not_its_namesake(self):
        for path in ("../config.h", "./../config.h", "../heat/../config.h", "..//config.h"):
            step = f'#include "{path}"\n#include "config.h"\n' + giving("ORDER")
            files = {
                "probe.h": '#include "heat/step.h"\n',
                "config.h": once("./config.h", "#define ORDER 4"),
                "heat/config.h": once("heat/config.h", defaulting_to(2)),
                "heat/step.h": embed("heat/step.h") + step,
            }
            with self.subTest(path):
                self.check_gives(files, [4])

    def test_quotes_look_beside_the_file_and_angles_on_the_path(self):
        step = '#include <order.h>\n#include "order.h"\n' + giving("ON_PATH", "BESIDE")
        files = {
            "probe.h": '#include "heat/step.h"\n',
            "heat/step.h": embed("heat/step.h") + step,
            "heat/order.h": once("heat/order.h", "#define BESIDE 5"),
            "common/order.h": once("order.h", "#define ON_PATH 7"),
        }
        self.check_gives(files, [7, 5], flags=["-Icommon"])
        files["common/order.h"] = once("common/order.h", "#define ON_PATH 7")
        self.check_gives(files, [7, 5], flags=["-Icommon"])

    def test_a_file_can_include_itself(self):
        for name in ('"probe.h"', "__FILE__"):
            passes = "EBB_KERNEL_SETTING(PASS);\n"
            passes += "#ifdef PASS\n#undef A\n#define A 3\n#else\n#define PASS\n#define A 1\n"
            text = f"{embed('probe.h')}{passes}#include {name}{giving('A')}#endif\n"
            with self.subTest(name):
                self.check_gives({"probe.h": text}, [3])

    def test_a_list_is_read_again_at_each_include(self):
        text = '#define X(n) +n\nenum { SUM = 0\n#include "list.h"\n};\n#undef X\n'
        text += '#define X(n) *n\nenum { PRODUCT = 1\n#include "list.h"\n};\n'
        items = "#ifdef X\nX(3) X(5)\n#else\n" + embed("list.h") + "#endif\n"
        files = {
            "probe.h": embed("probe.h") + '#include "list.h"\n' + text + giving("SUM", "PRODUCT"),
            "list.h": items,
        }
        self.check_gives(files, [8, 15])

    def test_what_only_looks_like_an_include_is_none(self):
        text = '/*\n#include "absent.h"\n*/\n// \\\n#include "absent.h"\n'
        text += '#if 0\n#include "absent.h"\nit\'s not C\n#endif\n'
        text += '/* real: */ # /* still */ incl\\\nude "order.h" // "absent.h"\n'
        files = {
            "probe.h": embed("probe.h") + text + giving("ORDER"),
            "order.h": once("order.h", "#define ORDER 6"),
        }
        self.check_gives(files, [6])

    def test_an_earlier_header_overrides_a_default(self):
        files = {
            "probe.h": '#include "order.h"\n#include "step.h"\n',
            "order.h": once("order.h", "#define ORDER 4"),
            "step.h": embed("step.h") + defaulting_to(2) + giving("ORDER"),
        }
        self.check_gives(files, [4])

    def test_lines_keep_their_numbers(self):
        text = embed("probe.h") + '#include "order.h"\n/*\n*/ enum { A = \\\n__LINE__ };\n'
        text += "#line 100\nenum { B = __LINE__ };" + giving("A", "B")
        files = {"probe.h": text, "order.h": once("order.h", "\n\n\n")}
        self.check_gives(files, [6, 100])

    def test_what_cannot_be_matched_is_refused(self):
        faults = {
            '#include "plain.h"': "plain.h is not embedded",
            '#define NAME "plain.h"\n#include NAME': "NAME is a macro",
            '#if __has_include("plain.h")\nenum { A };\n#endif': "the `__has_include`",
        }
        for text, message in faults.items():
            with self.subTest(text):
                self.check_refused({**alone(text + giving("1")), "plain.h": "\n"}, message)

    def test_a_name_that_embeds_another_file_is_refused(self):
        step = embed("step.h") + giving("1")
        files = {"probe.h": '#include "heat/step.h"\n', "heat/step.h": step, "step.h": giving("2")}
        self.check_refused(files, "also another file's name")
        files["step.h"] = step.replace("= 1", "= 2")
        self.check_refused(files, "also another file's name", beside_sources=True)

    def test_a_header_that_is_not_embedded_is_not_its_namesake(self):
        density = "#undef DENSITY\n#define DENSITY "
        step = embed("water/step.h") + '#include "fluid.h"\n' + giving("DENSITY")
        files = {
            "probe.h": '#include "air/fluid.h"\n#include "water/step.h"\n',
            "water/fluid.h": density + "1000",
            "water/step.h": step,
        }
        for air, beside_sources in (
            (once("air/fluid.h", density + "1"), False),
            (embed("fluid.h") + density + "1", False),
            (once("fluid.h", density + "1"), True),
        ):
            with self.subTest(air):
                build = {"flags": ["-Iair"], "beside_sources": beside_sources}
                self.check_refused(
                    {**files, "air/fluid.h": air}, "fluid.h is not embedded", **build
                )

    def test_an_earlier_file_gives_only_what_it_shares(self):
        shared = (
            "#ifndef SHARED_H\n#define SHARED_H\n" + embed("shared.h") + "enum { A = 4 };\n#endif"
        )
        other = embed("other.h") + "#include <shared.h>\n#include <time.h>\ntime_t started;\n"
        files = {
            "probe.h": '#include "other.h"\n#include "heat/step.h"\n',
            "common/shared.h": shared,
            "other.h": other,
            "heat/step.h": embed("heat/step.h") + '#include "shared.h"\n' + giving("A"),
        }
        flags = ["-Icommon", "-ffile-prefix-map=common=/nowhere"]
        self.check_gives(files, [4], flags=flags, beside_sources=True)

    def test_layers_of_shared_headers_are_read_once(self):
        """Read again at each #include, they would make 2^40 copies."""
        files = alone('#include "a40.h"\n' + giving("a40"))
        for layer in range(41):
            for side in "ab":
                name, below = f"{side}{layer}", layer - 1
                text = f'#include "a{below}.h"\n#include "b{below}.h"\n' if layer else ""
                text += f"enum {{ {name} = {f'b{below} + 1' if layer else 0} }};\n"
                guarded = (
                    f"{embed(name + '.h')}#if !defined({name}_H)\n#define {name}_H\n{text}#endif"
                )
                files[f"{name}.h"] = guarded if side == "a" else once(f"{name}.h", text)
        self.check_gives(files, [40])

    def test_a_file_as_windows_saves_it_reads_the_same(self):
        text = embed("probe.h") + defaulting_to("\\\n\t5") + "\nEBB_KERNEL_SETTING(ORDER);"
        saved = "\ufeff" + (text + giving("ORDER", "__LINE__")).replace("\n", "\r\n")
        self.check_gives({"probe.h": saved}, [5, 10])
