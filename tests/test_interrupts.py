"""Ctrl-C stops every long call, and other threads run meanwhile.

A call that ignored the signal would run for many seconds. benchmarks/interrupts.py measures the delays."""

import pytest
from helpers import run_python

from benchmarks.interrupts import CALLS


@pytest.mark.parametrize("name", [name for name, call in CALLS.items() if call.is_cheap])
def test_another_thread_runs_during_a_call_and_ctrl_c_stops_it(name):
    code = f"""
        import os, signal, threading, bellmix as bm
        from benchmarks.interrupts import CALLS
        call = CALLS[{name!r}].prepare()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            call()
        except KeyboardInterrupt as error:
            import traceback
            inside = "bellmix" in traceback.extract_tb(error.__traceback__)[-1].filename
            print("stopped", inside and bm.fit_mixture(bm.datasets.old_faithful(), 2).converged)
    """
    assert run_python(code) == "stopped True"
