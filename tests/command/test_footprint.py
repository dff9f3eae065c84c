"""The memory of a program under ebbpool run, beside that on glibc alone."""

import re

from support import EBBPOOL, PROGRAMS, Case, run

FOOTPRINTS = PROGRAMS / "footprints"
PHASE_MIB = 36


class Footprint(Case):
    def numbers(self, steps, launcher=(EBBPOOL, "run"), **environment):
        self.result = run(*launcher, FOOTPRINTS, *steps.split(), **environment)
        self.assertEqual(self.result.returncode, 0, self.result.stderr)
        return [int(word) for word in self.result.stdout.split()]

    def alone(self, steps, **environment):
        return self.numbers(steps, launcher=(), **environment)

    def assert_warm(self, steps, **environment):
        before, after = self.numbers(f"{steps} " * 4 + f"faults {steps} faults", **environment)
        self.assertLess(after - before, 50)

    def test_phases_that_do_not_recur_peak_as_on_glibc(self):
        for steps in [
            "large mapped_at_once",
            "vector",
            "swung",
            "2mapped_beside_an_array mapped_at_once",
            "threads",
            "large pinned fitting",
            "tables mapped_at_once",
            "trim_early pinned many_large",
            "trim_early pinned large_aligned",
        ]:
            with self.subTest(steps):
                [alone] = self.alone(f"{steps} peak")
                [served] = self.numbers(f"{steps} peak")
                self.assertLessEqual(served, 1.2 * alone + 16)

    def test_an_unwritten_array_gives_up_the_pages_that_a_loop_has_kept(self):
        [peak] = self.numbers("2large table_as_large peak", EBB_IDLE_SECONDS="1000")
        self.assertLessEqual(peak, 1.2 * (PHASE_MIB + 2) + 16)

    def test_what_a_loop_has_kept_makes_way_for_any_growth(self):
        for step in ["small_calloc", "small_realloc", "small_aligned", "mapped", "mapped_at_once"]:
            with self.subTest(step):
                kept, peak = self.numbers(f"2large resident {step} peak")
                self.assertGreaterEqual(kept, PHASE_MIB)
                self.assertLessEqual(peak, 1.2 * (PHASE_MIB + 2) + 16)

    def test_what_a_loop_has_kept_goes_back_while_only_small_requests_come(self):
        kept, later = self.numbers("2large resident 2trickle resident", EBB_IDLE_SECONDS="0.1")
        self.assertGreaterEqual(kept, PHASE_MIB)
        self.assertLess(later, 8)

    def test_what_a_loop_has_kept_goes_back_as_its_lone_thread_sleeps(self):
        for sleep in ["slept", "slept_until", "15napped", "paused"]:
            with self.subTest(sleep):
                [left] = self.numbers(f"3large {sleep} resident", EBB_IDLE_SECONDS="0.1")
                self.assertLess(left, 8)

    def test_a_loop_that_sleeps_in_each_pass_becomes_warm(self):
        self.assert_warm("large napped")
        self.assert_warm("large paused")
        self.assert_warm("large paused", EBB_IDLE_SECONDS="never")

    def test_threads_do_not_each_keep_what_one_loop_has_earned(self):
        [peak] = self.numbers("3few_small threads peak")
        self.assertLessEqual(peak, PHASE_MIB)  # 9 MiB are the loop's, and 18 a thread's.

    def test_loops_have_no_page_faults_once_warm(self):
        for steps in ["large", "medium", "few_small", "large few_small"]:
            with self.subTest(steps):
                self.assert_warm(steps)

    def test_an_array_reuses_the_pages_that_small_requests_have_left(self):
        before, after = self.numbers("pinned faults fitting extended faults")
        self.assertLess(after - before, 500)

    def test_what_was_freed_can_be_used_again_under_a_limit_on_address_space(self):
        for steps in ["3large mapped_at_once", "3large small_calloc", "pinned fitting"]:
            with self.subTest(steps):
                self.alone(f"limit {steps}")
                self.numbers(f"limit {steps}")

    def test_what_was_freed_can_be_used_again_under_a_limit_that_comes_late(self):
        for call in ["limit", "limit_by_prlimit"]:
            with self.subTest(call):
                self.alone(f"3large {call} mapped_at_once")
                self.numbers(f"3large {call} mapped_at_once")

    def test_a_loop_that_maps_and_unmaps_becomes_warm(self):
        self.assert_warm("large briefly_mapped")

    def test_a_limit_of_a_vforked_child_leaves_the_parent_warm(self):
        self.assert_warm("large limit_in_a_child")

    def test_a_realloc_does_not_touch_unwritten_pages(self):
        [faults] = self.numbers("unwritten_growth forked forked " * 6 + "faults")
        self.assertLess(faults, 2000)

    def test_a_trim_keeps_its_padding_and_no_more(self):
        self.assert_warm("padded_trim")
        self.assert_warm("tightly_padded_trim")
        [left] = self.numbers("2large padded_trim resident")
        self.assertLess(left, 8)

    def test_idle_memory_goes_back_at_forks_unless_it_is_used_between_them(self):
        kept, left = self.numbers("3large forked large forked resident forked resident")
        self.assertGreaterEqual(kept, PHASE_MIB)
        self.assertLess(left, 8)

    def test_a_fork_that_releases_moved_buffers_leaves_glibcs_heap_alone(self):
        self.numbers("4unwritten_growth 2forked_beside_the_heap")

    def test_short_stretches_stay_at_a_free_and_make_way_for_a_growth(self):
        kept, peak = self.numbers("holed resident small_calloc peak")
        self.assertGreaterEqual(kept, 2 * PHASE_MIB)
        self.assertLessEqual(peak, 1.2 * self.alone("holed small_calloc peak")[0] + 16)

    def test_a_buffer_that_moves_while_it_is_under_the_threshold_can_be_freed(self):
        self.numbers("regrown")

    def test_a_setting_to_trim_holds_for_the_heap_and_leaves_the_rest_cached(self):
        for first, environment in [
            ("trim_early", {}),
            ("", {"MALLOC_TRIM_THRESHOLD_": "65536"}),
            (
                "",
                {"GLIBC_TUNABLES": "glibc.malloc.arena_max=2:glibc.malloc.trim_threshold=0x10000"},
            ),
        ]:
            with self.subTest(environment):
                steps = f"{first} 3few_small 2medium resident 2large resident"
                trimmed, cached = self.numbers(steps, **environment)
                self.assertLess(trimmed, 5)
                self.assertGreaterEqual(cached, PHASE_MIB)
                self.assertEqual(self.result.stderr, "")

    def test_a_setting_for_mappings_holds_and_is_named(self):
        [kept] = self.numbers("large keep_pages large resident")
        self.assertGreaterEqual(kept, PHASE_MIB)
        self.assertRegex(self.result.stderr, "^ebbpool: M_MMAP_MAX is set .* without the cache\n$")
        [kept] = self.numbers("2large resident", MALLOC_MMAP_THRESHOLD_="65536")
        self.assertLess(kept, 5)
        self.assertIn("MALLOC_MMAP_THRESHOLD_ is set", self.result.stderr)

    def test_glibcs_statistics_count_the_cache(self):
        for mode in ["fast", "off"]:
            with self.subTest(mode):
                self.assertEqual(self.numbers("statistics", EBB_MODE=mode), [2 * PHASE_MIB, 4])
                in_use = re.findall(r"in use bytes += +(\d+)", self.result.stderr)
                self.assertEqual(int(in_use[-1]) >> 20, 2 * PHASE_MIB + 4)
