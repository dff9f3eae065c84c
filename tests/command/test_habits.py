"""A program that is right on glibc is right under run and profile."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

from support import EBBPOOL, PROGRAMS, Case, ebbpool, run

HABITS = PROGRAMS / "habits"
PLUGIN = PROGRAMS / "libhabits_plugin.so"
WAYS = (["run"], ["run", "--report"], ["run", "--mode=check"], ["profile"])


class Habits(Case):
    def assert_works(self, habit, *before):
        ways = [[], *([EBBPOOL, *words] for words in WAYS)]
        with ThreadPoolExecutor() as runners:  # Most habits wait for much of their time.
            results = runners.map(lambda way: run(*way, *before, HABITS, habit, PLUGIN), ways)
        for way, result in zip(ways, results, strict=True):
            with self.subTest(habit=habit, way=way[1:]):
                self.assert_ends(result, 0)

    def test_a_fork_waits_for_a_stream_whose_holder_allocates(self):
        self.assert_works("fork_beside_stdio")

    def test_a_library_that_starts_first_may_allocate_around_forks(self):
        script = 'LD_PRELOAD="$LD_PRELOAD $2" exec "$0" "$@"'
        self.assert_works("fork_with_earlier_handlers", "sh", "-c", script)

    def test_a_constructor_may_wait_for_the_first_large_request(self):
        self.assert_works("first_request_while_loading")

    def test_a_deeply_bound_library_frees_any_memory(self):
        self.assert_works("deep_binding")
        self.assert_works("free_by_a_handle_of_the_library")

    def test_the_requests_of_the_c_library_stay_with_it_and_are_profiled(self):
        command = (HABITS, "only_the_library_allocates", PLUGIN)
        result = ebbpool("run", "--report", *command)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        sites = self.profile(*command)["sites"]
        self.assertEqual([site["function"] for site in sites], 2 * ["only_the_library_allocates"])

    def test_a_request_neither_clears_dlerror_nor_cancels_its_thread(self):
        self.assert_works("pending_dlerror")
        self.assert_works("pending_cancellation")

    def test_a_request_takes_no_descriptor_from_other_threads(self):
        self.assert_works("requests_take_no_descriptor")

    def test_a_handler_that_interrupts_a_request_may_exit_free_fork_or_jump(self):
        for habit in ("exit_in", "free_in", "fork_in", "jump_from"):
            self.assert_works(f"{habit}_a_handler")

    def test_a_handler_that_interrupts_a_small_request_may_exit(self):
        self.assert_works("holder_of_an_arena_exits")
        command = (HABITS, "holder_of_an_arena_exits", PLUGIN)
        result = ebbpool("run", "--mode=check", "--report=json", *command)
        self.assertEqual((result.returncode, json.loads(result.stderr)["used_bytes"]), (0, 0))

    def test_a_handler_may_wait_for_threads_that_allocate(self):
        self.assert_works("exit_joins_threads")
        self.assert_works("exit_anywhere_joins_a_worker")
        self.assert_works("holder_of_an_arena_joins_a_worker")
        self.assert_works("signals_come_once_as_they_were_sent")

    def test_queued_signals_keep_their_order(self):
        self.assert_works("queued_signals_keep_their_order")

    def test_a_program_sees_only_its_own_handlers(self):
        self.assert_works("handlers_read_back_as_installed")

    def test_what_a_handler_frees_is_not_lost(self):
        result = ebbpool("run", "--report=json", HABITS, "free_in_a_handler", PLUGIN)
        self.assertEqual(json.loads(result.stderr)["used_bytes"], 0)

    def test_a_signal_ends_a_sleep_that_is_still_giving_memory_back(self):
        self.assert_works("signal_ends_a_sleep_at_its_start")

    def test_a_handler_that_jumps_out_of_a_sleep_leaves_the_cache_usable(self):
        result = ebbpool("run", "--report=json", HABITS, "jump_from_a_sleep", PLUGIN)
        self.assertEqual((result.returncode, json.loads(result.stderr)["used_bytes"]), (0, 0))

    def test_a_sleep_keeps_its_errors_and_is_a_cancellation_point(self):
        self.assert_works("sleeps_fail_and_are_cancelled_as_usual")

    def test_a_handler_may_allocate_on_an_alternate_stack(self):
        self.assert_works("alternate_stack_below_the_threads")
        self.assert_works("small_alternate_stack")
        found = self.profile(HABITS, "alternate_stack_below_the_threads", PLUGIN)
        self.assertEqual([site["function"] for site in found["sites"]], ["filled"])

    def test_a_program_with_another_c_library_runs_as_it_is(self):
        source = self.folder / "hello.c"
        source.write_text('#include <stdio.h>\nint main(void) { return puts("hello") < 0; }')
        program = self.folder / "hello"
        subprocess.run(["musl-gcc", source, "-o", program], check=True)
        as_a_child = ebbpool("run", "sh", "-c", '"$0"; true', program)
        self.assertEqual((as_a_child.stdout, as_a_child.stderr), ("hello\n", ""))
        for command in ("run", "profile"):
            result = ebbpool(command, program)
            self.assert_ends(result, 0, "hello\n")
            self.assertRegex(result.stderr, f"^ebbpool: {program} uses musl, so")
