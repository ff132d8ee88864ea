"""Runs the quick start of a README, as written, and checks what it shows. It uses the default ports.

Usage: quick_start.py README FOLDER [COMMAND THAT RUNS BASH, SUCH AS env...]
"""

import contextlib
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

BLOCK = re.compile(r"<!-- quick-start -->\s*```\w*\n(.*?)```\s*<!-- /quick-start -->", re.DOTALL)
HOT_MEBIBYTES = re.compile(r"^(\d+)\s+data/ledgers$", re.MULTILINE)
DEADLINE_SECONDS = 900


def check(readme, folder, prefix):
    for port in (6650, 8080):
        socket.create_server(("127.0.0.1", port)).close()  # Or the commands would go to somebody else's server.
    script = BLOCK.search(readme.read_text())[1]

    # The last `wait` lets the server give up its ports.
    output = run_as_group([*prefix, "bash", "-e", "-o", "pipefail", "-c", script + "wait"], folder)

    assert max(file.stat().st_size for file in folder.glob("*.txt")) >= 100_000_000
    before, after = map(int, HOT_MEBIBYTES.findall(output))
    assert before >= 100
    assert after <= before / 4
    assert "\nidentical\n" in output


def run_as_group(command, folder):
    """Stops at the first command that fails, and leaves no background server behind."""
    with tempfile.TemporaryFile("a+") as log:
        shell = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, start_new_session=True)
        try:
            assert shell.wait(DEADLINE_SECONDS) == 0
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
            log.seek(0)
            output = log.read()
            print(output)
    return output


if __name__ == "__main__":
    check(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
