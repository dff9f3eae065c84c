"""A device reads the files that the host's compiler read, or refuses the kernel."""

from probe import ProbeTest, embed, giving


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
        self.check_refused(files, "could be one of several", flags=["-Icommon"])

    def test_a_file_can_include_itself(self):
        for name in ('"probe.h"', "__FILE__"):
            passes = "#ifdef PASS\n#undef A\n#define A 3\n#else\n#define PASS\n#define A 1\n"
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
            '#if __has_include("plain.h")\n#endif': "division by zero",
            "enum { LEVEL = __INCLUDE_LEVEL__ };": "only_the_host_knows_this_macro",
            "typedef long double wide;": "devices_have_no_long_double",
            "enum { SIZE = sizeof('a') };": "a_character_has_another_size_in_cpp",
            'enum { SIZE = sizeof "??!" };': "only_some_compilers_read_trigraphs",
        }
        for text, message in faults.items():
            files = {"probe.h": embed("probe.h") + text + giving("1"), "plain.h": "\n"}
            with self.subTest(text):
                self.check_refused(files, message)

    def test_a_name_that_embeds_another_file_is_refused(self):
        files = {
            "probe.h": '#include "heat/step.h"\n',
            "heat/step.h": embed("step.h") + giving("1"),
            "step.h": giving("2"),
        }
        self.check_refused(files, "also another file's name")
