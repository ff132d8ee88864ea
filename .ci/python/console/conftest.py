"""Headless Chromium, and a server that holds a small shop."""

import shutil

import pulsar
import pytest
from playwright.sync_api import expect, sync_playwright

from browsing import Console, Shop

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

# Every name leads to this machine: none is looked up, and another site's name can point at the server.
RESOLVER = "--host-resolver-rules=MAP * 127.0.0.1"

# A query runs at a low priority, so on a busy machine its process alone can take a minute to start.
expect.set_options(timeout=120_000)


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "These tests need chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*QUIET, RESOLVER])


@pytest.fixture(scope="session")
def shop(server):
    client = pulsar.Client(server.service_url, logger=pulsar.ConsoleLogger(pulsar.LoggerLevel.Warn))
    yield Shop(server, client)
    client.close()


@pytest.fixture
def open_console(browser, root):
    opened = []

    def open_at(url, **options):
        opened.append(Console(browser, root, url, **options))
        return opened[-1]

    yield open_at
    for each in opened:
        each.close()


@pytest.fixture
def console(open_console, shop):
    return open_console(shop.server.http_url)
