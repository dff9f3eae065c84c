"""ebbpool profile, on programs whose answers are known."""

import os
import re
import shutil
import signal
import sys
from pathlib import Path

from support import EBBPOOL, PATTERNS, SOURCES, Case, ebbpool

MIB = 1 << 20
PAGE = os.sysconf("SC_PAGE_SIZE")


def label_of(site):
    """The word in the "site" comment on its line."""
    line = Path(site["file"]).read_text().splitlines()[site["line"] - 1]
    return re.search(r"site: (\w+)", line)[1]


def ranking(profile):
    ours = [site for site in profile["sites"] if site["bytes"] > MIB]
    return [(label_of(site), site["advice"]) for site in ours]


class Profile(Case):
    def test_nested_lifetimes_get_a_scope_in_order_of_cost(self):
        found = self.profile(PATTERNS, "nested")
        expected = [("heavier", "scope"), ("lighter", "scope"), ("once", "leave")]
        self.assertEqual(ranking(found), expected)
        top = found["sites"][0]
        self.assertEqual((top["function"], top["calls"]), ("nested", 24))
        self.assertEqual((top["bytes"], found["peak_bytes"]), (24 * 33 * MIB, 99 * MIB))
        self.assertLessEqual(
            sum(site["page_faults"] for site in found["sites"]), found["page_faults"]
        )
        if found["page_faults"] > 24 * 4 * MIB / PAGE:  # Else the system gave huge pages.
            self.assertAlmostEqual(top["page_faults"], 24 * 4 * MIB / PAGE, delta=50)
        self.assertTrue(found["will_help"])
        self.assertRegex(self.result.stderr, r"24 +792 MiB .* scope +patterns.c:\d+ in nested\n")
        self.assertRegex(self.result.stderr, r"page faults took about \d+%")

    def test_lifetimes_that_overlap_or_cross_threads_get_the_cache(self):
        self.assertEqual(
            ranking(self.profile(PATTERNS, "chained")), [("next", "cache"), ("work", "scope")]
        )
        self.assertEqual(ranking(self.profile(PATTERNS, "handed_over")), [("handed", "cache")])

    def test_cpp_sites_are_the_users_lines_with_and_without_inlining(self):
        for level in ("-O0", "-O2"):
            found = self.profile(self.build("containers.cpp", "-g", level))
            self.assertEqual(ranking(found), [("vector", "scope"), ("history", "cache")])
            self.assertIn("smooth", found["sites"][0]["function"])

    def test_a_hidden_fortran_temporary_is_found(self):
        found = self.profile(self.build("temporaries.f90", "-g", "-O2"))
        self.assertEqual(ranking(found), [("hidden", "scope"), ("field", "leave")])

    def test_functions_are_named_as_in_their_source(self):
        fortran = self.folder / "names.f90"
        fortran.write_text("""module fields
            contains
            subroutine grow(u)
                real, allocatable :: u(:)
                allocate (u(100000))
            end
            end
            use fields
            real, allocatable :: u(:)
            call grow(u)
            end""")
        cpp = self.folder / "names.cpp"
        cpp.write_text("""namespace fields { template <class T> struct grid {
            T *operator()(int n) { return new T[n]; } }; }
            int main() { delete[] fields::grid<double>()(100000); }""")
        for source, name in ((fortran, "fields::grow"), (cpp, "fields::grid::operator()")):
            program = self.build(source, "-g", *([f"-J{self.folder}"] if source == fortran else []))
            self.assertIn(f" in {name}\n", ebbpool("profile", program).stderr)
            self.assertNotIn(name, ebbpool("profile", f"--skip={name}", program).stderr)

    def test_it_says_when_ebbpool_will_not_help(self):
        found = self.profile(PATTERNS, "warm")
        self.assertEqual((ranking(found), found["will_help"]), ([("warm", "leave")], False))
        self.assertEqual(found["sites"][0]["calls"], 1000000)
        self.assertIn("ebbpool will not help", self.result.stderr)
        self.assertEqual(self.profile(PATTERNS, "small")["sites"], [])
        self.assertRegex(self.result.stderr, "(?s)no allocations of 32 KiB.*will not help")

    def test_a_site_that_each_chain_of_calls_reaches_once_can_still_reuse(self):
        self.assertEqual(ranking(self.profile(PATTERNS, "staged")), [("stage", "scope")])

    def test_faults_of_small_blocks_are_not_called_hopeless(self):
        if self.profile(PATTERNS, "churned")["page_faults"] > 100000:  # Else there were huge pages.
            self.assertIn("a lower --threshold may find them", self.result.stderr)

    def test_a_child_that_was_forked_while_the_loader_was_locked_goes_on(self):
        self.assertEqual(self.profile(PATTERNS, "forked_in_loader")["sites"][0]["calls"], 1)

    def test_the_faults_of_a_hot_site_are_estimated_from_a_sample(self):
        script = "size = 64000\nfor _ in range(50000): b'a' * size"
        found = self.profile(
            "python3",
            "-c",
            script,
            MALLOC_TRIM_THRESHOLD_="0",
            MALLOC_TOP_PAD_="0",
            MALLOC_MMAP_THRESHOLD_="4096",
        )
        top = found["sites"][0]
        self.assertGreaterEqual(top["calls"], 50000)  # Python itself makes a few.
        self.assertAlmostEqual(top["page_faults"] / found["page_faults"], 0.9, delta=0.15)

    def test_the_faults_that_calloc_takes_as_it_clears_are_its_sites(self):
        script = "for _ in range(300): tables = [bytes(64000) for _ in range(100)]; del tables"
        found = self.profile("python3", "-c", script)
        share = found["sites"][0]["page_faults"] / found["page_faults"]
        self.assertAlmostEqual(share, 1, delta=0.2)

    def test_an_orphan_counts(self):
        found = self.profile("sh", "-c", '("$0" nested &) | cat; sleep 0.5', PATTERNS)
        self.assertLessEqual(found["sites"][0]["page_faults"], found["page_faults"])

    def test_a_library_at_the_addresses_of_an_unloaded_one_is_told_from_it(self):
        source = self.folder / "plugin.c"
        source.write_text("#include <stdlib.h>\nvoid work(void) { free(malloc(1 << 20)); }")
        plugins = [self.build(source, "-shared", "-fno-builtin", name=name) for name in "ab"]
        script = """
import ctypes, _ctypes, sys
for path in sys.argv[1:]:
    library = ctypes.CDLL(path)
    library.work()
    _ctypes.dlclose(library._handle)"""
        sites = self.profile("python3", "-c", script, *plugins)["sites"]
        modules = [Path(site["module"]) for site in sites if site["function"] == "work"]
        self.assertEqual(sorted(modules), plugins)

    def build_model(self, name, line, *flags):
        """Its function `work` allocates on that line, and so does its main."""
        source = self.folder / f"{name}.c"
        source.write_text(
            "#include <stdlib.h>"
            + "\n" * (line - 1)
            + "void work(void) { free(malloc(3 << 20)); } int main(void) { work(); }"
        )
        return self.build(source, "-g", "-fno-builtin", *flags, name=name)

    def lines_of_models(self, *command):
        sites = self.profile(*command, cwd=self.folder)["sites"]
        return sorted(
            (Path(site["file"] or "").name, site["line"] or 0, site["calls"])
            for site in sites
            if site["bytes"] == site["calls"] * 3 * MIB
        )

    def test_a_program_that_is_replaced_keeps_its_lines(self):
        self.build_model("a", 2)
        self.build_model("b", 5)
        script = "cp a m; ./m; cp b m; ./m; ./m; rm m; cp a m; ./m; rm a b m"
        self.assertEqual(self.lines_of_models("sh", "-c", script), [("a.c", 2, 2), ("b.c", 5, 2)])

    def test_a_library_keeps_its_lines_after_chdir_and_replacement(self):
        for name, line in (("a", 2), ("b", 5), ("c", 9)):
            self.build_model(name, line, "-shared", "-fPIC")
        script = """
import ctypes, _ctypes, os, shutil
for name in "ab":  # The second is written over the first.
    shutil.copyfile(name, "new\\n.so")
    library = ctypes.CDLL("./new\\n.so")
    os.chdir("/")
    library.work()
    os.chdir(os.environ["HOME"])
    if name == "a":
        _ctypes.dlclose(library._handle)
unseen = ctypes.CDLL("./c")
os.replace("a", "c")
os.replace("b", "new\\n.so")
_ctypes.dlclose(ctypes.CDLL("libresolv.so.2")._handle)
library.work()
unseen.work()  # Its file is gone, and it must not get the lines of the one in its place."""
        found = self.lines_of_models("env", f"HOME={self.folder}", sys.executable, "-c", script)
        self.assertEqual(found, [("", 0, 1), ("a.c", 2, 1), ("b.c", 5, 2)])

    def test_a_program_that_has_deleted_itself_keeps_its_lines(self):
        source = self.folder / "gone.c"
        source.write_text(
            "#include <stdlib.h>\n#include <unistd.h>\n"
            "int main(int count, char **words) { return unlink(*words) || !malloc(3 << 20); }"
        )
        self.assertEqual(self.lines_of_models(self.build(source, "-g")), [("gone.c", 3, 1)])

    def test_many_sites_behind_one_wrapper_are_counted_apart(self):
        lines = [f"if (turn <= {i % 3}) free(xmalloc({40000 + i}));" for i in range(300)]
        source = self.folder / "many.c"
        source.write_text(
            "#include <stdlib.h>\nvoid *xmalloc(size_t size) { return malloc(size); }\n"
            "int main(void) { for (int turn = 0; turn < 3; turn++) {\n" + "\n".join(lines) + "}}"
        )
        sites = self.profile(self.build(source, "-g"))["sites"]
        self.assertEqual(
            sorted((site["line"], site["calls"], site["bytes"]) for site in sites),
            [(4 + i, 1 + i % 3, (1 + i % 3) * (40000 + i)) for i in range(300)],
        )

    def test_a_file_may_have_any_name(self):
        names = ["two\nlines", "a:1\nb", "x at y: z", "\n0xffffffffffffffff\n??\n??:0\n", "\udcfe"]
        programs = [self.build_model(name, 2 + i) for i, name in enumerate(names)]
        found = self.lines_of_models("sh", "-c", 'for p; do "$p"; done', "sh", *programs)
        expected = [
            (f"{name}.c".replace("\udcfe", "\xfe"), 2 + i, 1) for i, name in enumerate(names)
        ]
        self.assertEqual(found, sorted(expected))

    def test_a_wrapper_can_be_named(self):
        self.assertEqual(ranking(self.profile(PATTERNS, "wrapped")), [("obtain", "scope")])
        found = self.profile("--skip=other", "--skip=obtain", PATTERNS, "wrapped")
        self.assertEqual(ranking(found), [("caller", "scope")])

    def test_children_are_added_up_and_a_crash_loses_nothing(self):
        self.assertEqual(self.profile(PATTERNS, "forked")["sites"][0]["calls"], 48)
        found = self.profile("sh", "-c", '"$0" nested; "$0" nested; true', PATTERNS)
        self.assertEqual(found["sites"][0]["calls"], 48)
        self.assertEqual(found["timeline"][-1]["live_bytes"], 0)
        found = self.profile(PATTERNS, "crash", status=-signal.SIGABRT)
        self.assertEqual((found["signal"], ranking(found)[0]), (6, ("heavier", "scope")))

    def test_without_symbols_a_site_is_a_module_and_an_offset(self):
        top = self.profile(PATTERNS, "chained")["sites"][0]
        without_tool = self.profile(PATTERNS, "chained", PATH="/nowhere")["sites"][0]
        stripped = self.folder / "stripped"
        shutil.copy(PATTERNS, stripped)
        self.assertEqual(os.system(f"strip {stripped}"), 0)
        for site in (without_tool, self.profile(stripped, "chained")["sites"][0]):
            self.assertEqual((site["file"], site["function"]), (None, None))
            self.assertEqual((site["offset"], site["advice"]), (top["offset"], "cache"))
        self.assertIn(f"stripped+{top['offset']:#x}\n", self.result.stderr)

    def test_its_memory_does_not_grow_with_the_run(self):
        script = """
import resource
def peak(passes):
    for size in range(passes):
        bytes(40000 + size % 1000)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(-peak(20000) + peak(1000000))"""
        found = self.profile("python3", "-c", script)
        self.assertLess(int(self.result.stdout), 1024)
        self.assertGreater(sum(site["calls"] for site in found["sites"]), 1020000)
        self.assertLess(len(found["timeline"]), 512)

    def test_names_stay_text(self):
        name = '<b>"\\\x1b[31m&amp;é'
        source = shutil.copy(SOURCES / "patterns.c", self.folder / f"{name}.c")
        program = self.build(source, "-g", name=name)
        found = self.profile(program, "nested", "\udcff\n")
        self.assertEqual(found["command"], [str(program), "nested", "\xff\n"])
        self.assertEqual(found["sites"][0]["file"], str(source))
        self.assertNotIn("\x1b", self.result.stderr)

    def test_an_old_file_stays_unless_there_is_a_profile_and_a_full_disk_is_reported(self):
        old = self.folder / "old.json"
        old.write_text("old")
        ebbpool("profile", "--json", old, "no-such-program")
        static = ebbpool("profile", "--json", old, self.build("patterns.c", "-static"), "small")
        self.assertEqual((old.read_text(), static.returncode), ("old", 125))
        result = ebbpool("profile", "--html=/dev/full", PATTERNS, "small")
        self.assert_ends(result, 125, "done\n")
        self.assertIn("cannot write /dev/full", result.stderr)

    def test_two_profiles_cannot_share_a_file(self):
        path = self.folder / "shared.json"
        inner = (EBBPOOL, "profile", "--json", path, PATTERNS, "small")
        result = ebbpool("profile", "--json", path, *inner)
        self.assert_ends(result, 125)
        self.assertIn("Give each its own file", result.stderr)

    def test_no_file_is_left_where_there_is_no_profile(self):
        path = self.folder / "new.json"
        ebbpool("profile", "--json", path, self.build("patterns.c", "-static"), "small")
        self.assertFalse(path.exists())
