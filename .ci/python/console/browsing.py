"""A browser tab on the console, and data for it to show."""

import json
import random
import urllib.request
from urllib.parse import quote

import pulsar
from playwright.sync_api import expect
from pulsar.schema import AvroSchema, Double, Long, Record, String

from deploying import eventually

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>\"'&amp;${1} %41+#?"
MARKUP_NAME = "<img src=x onerror=alert(1)><b>\"'&amp;${1} %41+#?"
LATEST = {"ledgerId": 2**63 - 1, "entryId": 2**63 - 1}


class Order(Record):
    id = Long(required=True)
    customer = String(required=True)
    total = Double(required=True)
    note = String()


def api(server, method, path, body=None, token=None):
    data = None if body is None else json.dumps(body).encode()
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    url = f"{server.http_url}/admin/v2/{path}"
    url += f"{'&' if '?' in url else '?'}authoritative=true"
    with urllib.request.urlopen(urllib.request.Request(url, data, headers, method=method)) as reply:
        return json.loads(reply.read() or "null")


class Shop:
    """The namespace acme/prod, which keeps everything. Its orders are cold, then in both tiers, then hot."""

    ORDERS = 9000

    def __init__(self, server, client):
        self.server = server
        self.client = client
        self.random = random.Random(1)
        self.sent = 0
        self.api("PUT", "tenants/acme", {"allowedClusters": self.api("GET", "clusters")})
        self.api("PUT", "namespaces/acme/prod")
        self.api("POST", "namespaces/acme/prod/retention", {"retentionTimeInMinutes": -1, "retentionSizeInMB": -1})
        self.api("PUT", "persistent/acme/prod/clicks/partitions", 3)
        self.orders = self.producer("orders", schema=AvroSchema(Order), producer_name="checkout")
        self.api("PUT", "persistent/acme/prod/orders/subscription/billing")
        self.api("PUT", "namespaces/acme/prod/offloadDeletionLagMs", 0)
        for count in (1500, 2500):
            self.order(count)
            self.offload("cold")
        self.api("PUT", "namespaces/acme/prod/offloadDeletionLagMs", 3_600_000)
        self.order(2000)
        self.offload("both")
        self.order(3000)

    def api(self, method, path, body=None):
        return api(self.server, method, path, body)

    def producer(self, name, **options):
        return self.client.create_producer(
            f"acme/prod/{name}", batching_enabled=True, block_if_queue_full=True, **options
        )

    def consumer(self, name, subscription, **options):
        return self.client.subscribe(
            f"acme/prod/{name}", subscription, initial_position=pulsar.InitialPosition.Earliest, **options
        )

    def order(self, count):
        for _ in range(count):
            self.sent += 1
            customer = self.random.choice(["north", "south", "east", "west"])
            order = Order(id=self.sent, customer=customer, total=self.random.randrange(100, 50_000) / 100)
            self.orders.send_async(order, None, partition_key=customer, properties={"channel": "web"})
        self.orders.flush()

    def offload(self, tier):
        self.api("PUT", "persistent/acme/prod/orders/offload", LATEST)
        eventually(lambda: self.api("GET", "persistent/acme/prod/orders/ledgers")[-1]["tier"] == tier.upper())
        eventually(lambda: self.api("GET", "persistent/acme/prod/orders/offload")["status"] == "SUCCESS")


class Console:
    """It fails the test if the page throws, breaks its security policy, opens an alert or calls another host."""

    def __init__(self, browser, root, url, **options):
        self.root = root
        self.url = url
        self.faults = []
        self.context = browser.new_context(
            **{"viewport": {"width": 1280, "height": 800}, "timezone_id": "Asia/Kolkata", **options}
        )
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("dialog", lambda dialog: (self.faults.append(dialog.message), dialog.dismiss()))
        self.page.on("console", self._on_log)
        self.page.on("request", self._on_request)

    def _on_log(self, line):
        if line.type == "error" and not line.text.startswith("Failed to load resource"):
            self.faults.append(line.text)

    def _on_request(self, request):
        if not request.url.startswith((self.url, "data:")):
            self.faults.append(request.url)

    def close(self):
        self.context.close()
        assert self.faults == [], self.faults

    def go(self, *parts):
        self.page.goto(f"{self.url}/console/#/" + "/".join(quote(part, safe="") for part in parts))

    def topic(self, name, tab="storage"):
        self.go("topic", "persistent", "acme", "prod", name, tab)

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def row(self, text):
        return self.page.get_by_role("row").filter(has_text=text)

    def card(self, title):
        return self.page.get_by_role("region", name=title, exact=True)

    def figure(self, label):
        return self.page.locator(".figures > div").filter(has=self.page.get_by_text(label, exact=True)).locator("dd")

    def submit(self, opener, **fields):
        """Fills in the dialog that a button opens, and confirms it."""
        opener.click()
        dialog = self.page.get_by_role("dialog")
        for name, value in fields.items():
            field = dialog.locator(f"[name='{name}']")
            field.set_checked(value) if isinstance(value, bool) else field.fill(value)
        dialog.get_by_role("button").last.click()
        return dialog

    def do(self, opener, **fields):
        expect(self.submit(opener, **fields)).to_be_hidden()

    def refused(self, opener, reason, **fields):
        dialog = self.submit(opener, **fields)
        expect(dialog.get_by_role("alert")).to_contain_text(reason)
        self.button("Cancel", dialog).click()

    def look(self, name):
        """Saves a screenshot, and holds the page to WCAG 2 AA."""
        expect(self.page.locator(".loading")).to_have_count(0)
        self.page.screenshot(path=self.root / f"console/target/screenshots/{name}.png", animations="disabled")
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate((self.root / "console/node_modules/axe-core/axe.min.js").read_text())
        report = self.page.evaluate("axe.run({ runOnly: ['wcag2a', 'wcag2aa'], preload: false })")
        found = [node for each in report["violations"] for node in each["nodes"]]
        # Text in its background's own colour is only doubtful to axe.
        found += [node for each in report["incomplete"] for node in each["nodes"] if "equalRatio" in json.dumps(node)]
        assert not found, [(node["html"], node["failureSummary"]) for node in found]
