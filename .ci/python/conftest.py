"""A real `bin/vela standalone` on free ports, for the tests that use other people's programs."""

import re
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pulsar
import pytest

from deploying import Functions

ROOT = Path(__file__).resolve().parents[2]

# Tests import the Python runner from the sources, where any new file would make bin/vela build again.
sys.dont_write_bytecode = True

SETTINGS = [
    "brokerServicePort=0",
    "webServicePort=0",
    "managedLedgerMinLedgerRolloverTimeMinutes=0",
    "managedLedgerMaxSizePerLedgerMbytes=4",
    f"functionsPythonCommand={sys.executable}",
]


@dataclass(frozen=True)
class Server:
    service_url: str
    http_url: str
    process: subprocess.Popen


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    yield from serve(tmp_path_factory.mktemp("server"))


@pytest.fixture
def fresh_server(tmp_path):
    yield from serve(tmp_path)


@pytest.fixture(scope="session")
def serving():
    """For a server with settings of its own: `with serving(folder, "key=value") as server`."""
    return contextmanager(serve)


def serve(scratch, *settings, role="standalone"):
    log = scratch / "output"
    command = [ROOT / "bin/vela", role, "--data-dir", scratch / "data"]
    for setting in [*SETTINGS, *settings]:
        command += ["--set", setting]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            yield Server(*(await_url(scheme, process, log) for scheme in ("pulsar", "http")), process)
        finally:
            process.kill()
            print(log.read_text())


def await_url(scheme, process, log):
    """The server prints where to connect once it is ready."""
    while not (found := re.search(rf"(?s)is ready.*?({scheme}://127\.0\.0\.1:\d+)\s", log.read_text())):
        assert process.poll() is None, log.read_text()
        time.sleep(0.1)
    return found[1]


@pytest.fixture
def client(server):
    client = pulsar.Client(server.service_url, logger=pulsar.ConsoleLogger(pulsar.LoggerLevel.Warn))
    yield client
    client.close()


@pytest.fixture
def topic():
    return f"persistent://public/default/{uuid.uuid4()}"


@pytest.fixture(scope="session")
def pulsar_admin(server):
    """Runs the official pulsar-admin, and returns what it printed."""

    def run(*arguments):
        command = [ROOT / "bench/peer", "pulsar-admin", "--admin-url", server.http_url, *arguments]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return run


@pytest.fixture
def functions(server, client):
    functions = Functions(server, client)
    yield functions
    functions.delete_all()
