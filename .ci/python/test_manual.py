"""The manual's links lead somewhere, and its examples work as they are written."""

import re
import socket
from collections import Counter
from urllib.parse import unquote, urlsplit

import pytest

from quick_start import run_as_group

FENCED = re.compile(r"^ *```.*?^ *```$", re.DOTALL | re.MULTILINE)
CODE_SPAN = re.compile(r"`[^`]*`")
LINK_TARGET = re.compile(r"\]\(([^)\s]+)\)")
HEADING = re.compile(r"^#+ (.+)$", re.MULTILINE)


def prose(page):
    return FENCED.sub("", page.read_text())


def links(page):
    """The file and the anchor, which may be empty, of each relative link."""
    for target in map(urlsplit, LINK_TARGET.findall(CODE_SPAN.sub("", prose(page)))):
        if not target.scheme:
            yield (page.parent / unquote(target.path)).resolve() if target.path else page, target.fragment


def anchors(page):
    """As GitHub makes them from headings: a repeated one gets -1, -2 and so on."""
    names = Counter(
        re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in HEADING.findall(prose(page))
    )
    return {f"{name}-{repeat}" if repeat else name for name, count in names.items() for repeat in range(count)}


def broken_links(page):
    return [
        (file, anchor)
        for file, anchor in links(page)
        if not file.exists() or (anchor and file.suffix == ".md" and anchor not in anchors(file))
    ]


@pytest.fixture
def pages(root):
    return {root / "README.md", root / "CONTRIBUTING.md", *root.glob("docs/**/*.md"), *root.glob("examples/*.md")}


def test_a_missing_file_or_heading_is_noticed(tmp_path):
    page = tmp_path.resolve() / "page.md"
    page.write_text(
        "# It's `here`\n[a](#its-here) [b](page.md#comment) ![c](gone.png) [d](https://example.com) `[e](code)`\n"
        "```sh\n# comment\n```\n"
    )

    assert broken_links(page) == [(page, "comment"), (page.with_name("gone.png"), "")]


def test_every_link_resolves(pages):
    assert [f"{page.name}: {file}#{anchor}" for page in sorted(pages) for file, anchor in broken_links(page)] == []


def test_every_page_is_reachable_from_the_readme(root, pages):
    unreached, waiting = pages - {root / "README.md"}, [root / "README.md"]
    while waiting:
        found = unreached & {file for file, _ in links(waiting.pop())}
        unreached -= found
        waiting += found

    assert unreached == set()


@pytest.fixture
def run_example(root, tmp_path, monkeypatch):
    """Runs the block between a page's two markers, in an empty folder and on free ports. Gives the lines printed."""
    (tmp_path / "bin").symlink_to(root / "bin")
    with socket.create_server(("127.0.0.1", 0)) as binary, socket.create_server(("127.0.0.1", 0)) as http:
        binary_port, http_port = binary.getsockname()[1], http.getsockname()[1]
    monkeypatch.setenv("PULSAR_PREFIX_brokerServicePort", str(binary_port))
    monkeypatch.setenv("PULSAR_PREFIX_webServicePort", str(http_port))
    monkeypatch.setenv("VELA_URL", f"pulsar://127.0.0.1:{binary_port}")
    monkeypatch.setenv("VELA_ADMIN_URL", f"http://127.0.0.1:{http_port}")

    def run(page, marker):
        text = (root / "docs" / page).read_text()
        script = re.search(rf"<!-- {marker} -->\s*```bash\n(.*?)```\s*<!-- /{marker} -->", text, re.DOTALL)[1]
        return run_as_group(["bash", "-e", "-o", "pipefail", "-c", script], tmp_path).splitlines()

    return run


def test_the_audit_example(run_example):
    lines = run_example("tiered-storage.md", "audit-example")

    assert any(line.endswith("of 1 topic: 0 bad objects, 0 orphans") for line in lines)
    assert '{"user": "ada", "result": "denied"}' in lines


def test_the_backup_example(run_example):
    assert "one coffee" in run_example("operations.md", "backup-example")
