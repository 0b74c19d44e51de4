import subprocess
import sys

from support.stdio import ROOT, environment


def test_a_small_mixed_load_gets_every_reply_right_and_leaves_no_process():
    # So few calls are all warm-up, so memory is left to the full benchmark.
    options = ["--clients", "6", "--calls", "30", "--most-growth", "inf"]
    command = [sys.executable, ROOT / "benchmarks/load.py", *options]
    ended = subprocess.run(command, env=environment(), capture_output=True, text=True)
    tally = "24 answered, 3 refused, 3 cancelled, 0 wrong, 0 missing, 0 stray"
    assert (ended.stdout.partition("\n")[0], ended.returncode) == (tally, 0), ended.stderr
