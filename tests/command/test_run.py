"""ebbpool run, measured from outside."""

import json
import os
import resource
import signal

from support import EBBPOOL, PATTERNS, SOURCES, Case, ebbpool, run


def page_faults(*command):
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt
    result = run(*command)
    return result, resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt - before


class Run(Case):
    def test_it_spares_page_faults_in_silence_in_each_language_and_in_children(self):
        for command in [
            [PATTERNS, "nested"],
            [PATTERNS, "handed_over"],
            [PATTERNS, "forked"],
            ["sh", "-c", 'sh -c "exec $0 chained"; true', PATTERNS],
            [self.build("containers.cpp", "-O1", name="cpp")],
            [self.build("temporaries.f90", "-O1", name="fortran")],
        ]:
            with self.subTest(command):
                alone, faults_alone = page_faults("env", "GLIBC_TUNABLES=", *command)
                served, faults_served = page_faults(EBBPOOL, "run", *command)
                self.assert_ends(served, 0, alone.stdout)
                self.assertEqual(served.stderr, "")
                with open("/sys/kernel/mm/transparent_hugepage/enabled") as setting:
                    if "[always]" not in setting.read():  # Then both have few faults.
                        self.assertLess(faults_served, faults_alone / 3)

    def test_the_cache_makes_way_for_small_allocations(self):
        process = os.posix_spawn(EBBPOOL, [EBBPOOL, "run", PATTERNS, "phases"], os.environ)
        _, status, usage = os.wait4(process, 0)
        self.assertEqual(status, 0)
        self.assertLess(usage.ru_maxrss * 1024, 135e6)  # Of which 100e6 are live.

    def test_report_and_threshold(self):
        result = ebbpool("run", PATTERNS, "nested", EBB_REPORT="json")
        self.assertAlmostEqual(json.loads(result.stderr)["peak_bytes"], 99 << 20, delta=3 * 512)
        result = ebbpool("run", "--report", "--threshold=34M", PATTERNS, "nested")
        self.assertEqual(result.stderr, "")

    def test_mode_check_finds_an_overrun(self):
        self.assert_ends(ebbpool("run", "--mode=check", PATTERNS, "chained"), 0, "done\n")
        for result in (
            ebbpool("run", "--mode=check", PATTERNS, "overrun"),
            ebbpool("run", PATTERNS, "overrun", EBB_MODE="check"),
        ):
            self.assert_ends(result, -signal.SIGABRT)
            self.assertIn("byte 80000 was written, which is past the end", result.stderr)

    def test_options_are_read_as_typed(self):
        result = ebbpool("run", "--limit", "90 MB", "--report=json", PATTERNS, "nested")
        self.assertIn("with --limit at 90 MiB", result.stderr)
        result = ebbpool("run", "--threshold=32kb", "--report=json", PATTERNS, "nested")
        self.assertIn('{"kind": "cache"', result.stderr)

    def test_a_limit_refuses_and_says_so(self):
        self.assert_ends(ebbpool("run", "--limit=100M", PATTERNS, "nested"), 0, "done\n")
        result = ebbpool("run", "--limit=90M", PATTERNS, "nested")
        self.assert_ends(result, 3)
        self.assertIn("with --limit at 90 MiB and 66.001 MiB in use", result.stderr)

    def test_a_child_with_a_mistyped_setting_runs_without_the_cache(self):
        for setting in ("EBB_MODE=quick", "EBB_THRESHOLD=big"):
            result = ebbpool("run", "env", setting, PATTERNS, "nested")
            self.assert_ends(result, 0, "done\n")
            self.assertRegex(result.stderr, "^ebbpool: .*EBB_.* runs without the cache\n$")

    def test_it_can_be_run_twice_over_and_be_profiled(self):
        result = ebbpool("run", EBBPOOL, "run", "--report", PATTERNS, "nested")
        self.assertRegex(result.stderr, "^ebbpool: cache on cpu")
        self.assertFalse(self.profile(EBBPOOL, "run", PATTERNS, "warm")["will_help"])

    def test_a_shell_and_a_compiler_give_the_same_output(self):
        script = """set -o pipefail
            text=$(seq 200000); echo "${#text}"; sort -r <<<"$text" | gzip | gunzip | sha256sum
            g++ -O2 -S -o - "$0" | sha256sum"""
        alone = run("bash", "-c", script, SOURCES / "containers.cpp")
        for options in (["run"], ["run", "--mode=check", "--threshold=4K"], ["profile"]):
            result = ebbpool(*options, "bash", "-c", script, SOURCES / "containers.cpp")
            self.assert_ends(result, 0, alone.stdout)
