"""The pool of threads, and the GIL."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ebbpool

needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="it counts threads in /proc")

COUNTS_WORKERS = """
import os, warnings, ebbpool, numpy
warnings.simplefilter("ignore", DeprecationWarning)  # Of a fork beside threads.
def new_workers():
    before = len(os.listdir("/proc/self/task"))
    assert ebbpool.evaluate("sum(x + 1)", x=numpy.ones(1 << 20)) == 1 << 21
    return len(os.listdir("/proc/self/task")) - before
"""


def test_number_of_threads_changes_no_bit(two_threads):
    x = np.random.default_rng(3).normal(size=(700, 900)).astype(np.float32)
    results = []
    for count in (1, 2, 7, 3):
        ebbpool.set_num_threads(count)
        texts = ("sin(x) * x", "sum(x * x)", "sum(x, axis=0)")
        results.append([ebbpool.evaluate(text, x=x).tobytes() for text in texts])
    assert all(result == results[0] for result in results)


def test_setting_gives_the_number_before(two_threads):
    assert (ebbpool.set_num_threads(5), ebbpool.get_num_threads()) == (2, 5)
    with pytest.raises(ValueError, match="from 1"):
        ebbpool.set_num_threads(0)


@needs_proc
def test_workers_start_with_the_first_large_work(run_python):
    program = COUNTS_WORKERS + "print(new_workers(), new_workers())"
    assert run_python(program, OMP_NUM_THREADS="3", EBB_IDLE_SECONDS="never") == "2 0"
    assert run_python(program, OMP_NUM_THREADS="1", EBB_IDLE_SECONDS="never") == "0 0"


@needs_proc
def test_child_forked_during_work_gets_workers_of_its_own(run_python):
    program = f"""{COUNTS_WORKERS}
import threading
def work():
    x = numpy.ones(1 << 20)
    while True:
        ebbpool.evaluate("x += sin(x)")
threading.Thread(target=work, daemon=True).start()
for _ in range(10):
    child = os.fork()
    if child == 0:
        os._exit(new_workers())
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), end="")
"""
    assert run_python(program, OMP_NUM_THREADS="3", EBB_IDLE_SECONDS="never") == "2" * 10


def test_threads_evaluate_at_once(two_threads):
    def work(number):
        x = np.arange(300_000.0 if number % 2 else 50.0)
        for step in range(20):
            assert_array_equal(ebbpool.evaluate("x * number + step"), x * number + step)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(8)))


def test_large_work_lets_other_threads_run():
    """With so long an interval, this thread sees a half-written array only if the GIL is free."""
    x, has_seen_half = np.zeros(1 << 21), threading.Event()

    def work():
        for _ in range(2000):
            if not has_seen_half.is_set():
                ebbpool.evaluate("x += 1", x=x)

    interval, worker = sys.getswitchinterval(), threading.Thread(target=work)
    sys.setswitchinterval(100)
    try:
        worker.start()
        while worker.is_alive() and x[0] == x[-1]:
            worker.join(1e-4)
        was_running = worker.is_alive()
        has_seen_half.set()
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert was_running
