"""Each page of the console, on one server."""

import re
from datetime import datetime, timedelta, timezone
from urllib.parse import quote

from playwright.sync_api import expect
from pulsar.schema import AvroSchema

from browsing import MARKUP, MARKUP_NAME, Order
from deploying import eventually

BROWSER_ZONE = timezone(timedelta(hours=5, minutes=30))


def typed_time(ms):
    return datetime.fromtimestamp(ms / 1000, BROWSER_ZONE).strftime("%Y-%m-%dT%H:%M:%S.%f").rstrip("0").rstrip(".")


def send_all(shop, name, count):
    """One entry each, with publish times that differ."""
    producer = shop.producer(name)
    for number in range(count):
        producer.send(f"message {number}".encode())
    producer.close()


def test_the_overview_follows_the_traffic(console, shop):
    console.page.goto(console.url)
    expect(console.card("Busiest topics")).to_contain_text("acme/prod/orders")
    expect(console.card("Storage")).to_contain_text(re.compile(r"Hot [\d.]+ KiB\s*Cold [\d.]+ KiB"))
    producer = shop.producer("clicks")

    def rate_shown():
        producer.send(b"{}")
        return console.card("Messages").inner_text()

    eventually(rate_shown, re.compile(r"In [1-9]").search)
    expect(console.page.locator(".chart canvas")).to_have_count(4)
    console.look("overview")
    console.button("Dark theme").click()
    console.look("overview-dark")
    console.page.reload()
    expect(console.button("Light theme")).to_be_visible()


def test_tenants_namespaces_and_topics_are_created_and_deleted(console, shop):
    console.go("tenants")
    console.refused(console.button("New tenant"), "no spaces", name="no spaces")
    console.do(console.button("New tenant"), name="brief", roles="ann, bo")
    assert shop.api("GET", "tenants/brief")["adminRoles"] == ["ann", "bo"]
    console.look("tenants")
    console.link("brief").click()
    expect(console.page.get_by_text("No namespaces")).to_be_visible()
    console.do(console.button("New namespace"), name="test")
    console.link("test").click()
    expect(console.page.get_by_text("No topics")).to_be_visible()
    console.refused(console.button("New topic"), "A browser cannot", name="..")
    console.do(console.button("New topic"), name="split", partitions="2")
    expect(console.page.get_by_text("Nothing is stored")).to_be_visible()
    console.look("topic-empty")
    console.refused(console.button("Delete"), "Nothing was deleted", name="other")
    assert shop.api("GET", "persistent/brief/test/partitioned") == ["persistent://brief/test/split"]
    console.do(console.button("Delete"), name="split")
    console.do(console.button("New topic"), name="fleeting", fleeting=True)
    expect(console.page.get_by_text("No subscriptions")).to_be_visible()
    console.do(console.button("Delete"), name="fleeting")
    expect(console.page.get_by_text("No topics")).to_be_visible()
    console.link("brief").click()
    console.do(console.button("Delete", console.row("test")))
    console.go("tenants")
    console.do(console.button("Delete", console.row("brief")))
    assert "brief" not in shop.api("GET", "tenants")


def test_topics_are_searched_and_paged(console, shop):
    shop.api("PUT", "namespaces/acme/many")
    for number in range(1, 46):
        shop.api("PUT", f"persistent/acme/many/sensor-{number}")
    console.go("namespace", "acme", "many")
    expect(console.page.get_by_text("1–20 of 45")).to_be_visible()
    console.button("Next").click()
    expect(console.page.get_by_role("row").nth(1)).to_contain_text("sensor-21")
    console.page.get_by_role("searchbox").fill("SENSOR-4")
    expect(console.page.locator("tbody tr")).to_have_count(7)
    console.page.get_by_role("searchbox").fill("nothing")
    expect(console.page.get_by_text("Nothing matches")).to_be_visible()
    console.go("namespace", "acme", "prod")
    expect(console.row("clicks")).to_contain_text("3 partitions")
    expect(console.row("orders")).to_contain_text("KiB")
    console.look("namespace")


def test_policies_say_where_they_come_from(console, shop):
    console.topic("orders", "policies")
    retention = console.row("Retention")
    expect(retention).to_contain_text("Namespace")
    dialog = console.submit(console.button("Change", retention), **{"0": "", "1": ""})
    expect(dialog.locator("input:invalid")).to_have_count(2)
    console.button("Cancel", dialog).click()
    assert shop.api("GET", "persistent/acme/prod/orders/retention") is None
    console.do(console.button("Change", retention), **{"0": "10080"})
    expect(retention).to_contain_text(re.compile("7 days.*Topic", re.DOTALL))
    ttl = console.row("Message TTL")
    expect(ttl).to_contain_text("Server")
    console.refused(console.button("Change", ttl), "from 0 to", **{"0": "-5"})
    console.do(console.button("Change", ttl), **{"0": "86400"})
    assert shop.api("GET", "persistent/acme/prod/orders/messageTTL") == 86400
    expect(ttl).to_contain_text("1 day")
    console.look("policies")
    for row in (ttl, retention):
        console.do(console.button("Remove", row))
    expect(retention).to_contain_text("Namespace")


def test_the_timeline_shows_the_tiers_and_an_offload(console, shop):
    console.topic("orders")
    for tier, ledgers in {"cold": 2, "both": 1, "hot": 1}.items():
        expect(console.page.locator(f".timeline > .{tier}")).to_have_count(ledgers)
    console.look("topic")
    send_all(shop, "archive", 3)
    console.topic("archive")
    console.do(console.button("Offload now"))
    expect(console.card("Timeline")).to_contain_text("The last offload has finished")
    expect(console.page.locator(".timeline > div")).to_have_class(["both"])


def test_subscriptions_are_skipped_reset_and_cleared(console, shop):
    send_all(shop, "jobs", 10)
    console.topic("jobs", "subscriptions")
    console.do(console.button("New subscription"), name="a+b/..")
    row = console.row("a+b/..")
    backlog = row.get_by_role("cell").nth(4)
    expect(backlog).to_have_text("10")
    console.do(console.button("Skip", row), entries="3")
    expect(backlog).to_have_text("7")
    console.do(console.button("Clear", row))
    expect(backlog).to_have_text("0")
    console.do(console.button("Reset", row))
    expect(backlog).to_have_text("10")
    consumer = shop.consumer("jobs", "a+b/..", consumer_name="worker-1")
    expect(row).to_contain_text("Exclusive")
    console.look("subscriptions")
    console.refused(console.button("Delete", row), "consumers")
    console.link("Clients").click()
    expect(console.card("Consumers")).to_contain_text("worker-1")
    console.look("clients")
    consumer.close()
    console.link("Subscriptions").click()
    console.do(console.button("Delete", row))
    assert shop.api("GET", "persistent/acme/prod/jobs/subscriptions") == []


def test_messages_are_decoded_paged_and_found_by_time(console, shop):
    console.topic("orders", "messages")
    lines = console.page.locator("summary")
    expect(lines.last).to_contain_text(f'"id":{shop.ORDERS},')
    console.button("Older").click()
    expect(lines.last).to_contain_text(f'"id":{shop.ORDERS - 20},')
    console.button("Oldest").click()
    expect(lines.first).to_contain_text('"id":1,')
    console.button("Older").click()
    expect(console.page.get_by_role("status")).to_have_text("There are no older messages.")
    console.button("Newer").click()
    expect(lines.first).to_contain_text('"id":21,')
    second_ledger = shop.api("GET", "persistent/acme/prod/orders/ledgers")[1]["firstLedgerId"]
    wanted = shop.api("GET", f"persistent/acme/prod/orders/messages?from={second_ledger}:0")["messages"][0]
    console.page.get_by_label("Publish time").fill(typed_time(wanted["publishTime"]))
    console.button("Jump to time").click()
    expect(lines.first).to_contain_text('"id":1501,')
    lines.nth(1).click()
    expect(console.page.locator("details[open]")).to_contain_text(re.compile(r"checkout.*channel\s*web", re.DOTALL))
    console.look("messages")


def test_a_message_is_sent_in_the_topics_schema(console, shop):
    consumer = shop.consumer("refunds", "audit", schema=AvroSchema(Order))
    console.topic("refunds")
    send = console.button("Send a message")
    console.refused(send, "total is missing", value='{"id": 1, "customer": "east"}')
    send.click()
    expect(console.page.get_by_role("dialog")).to_contain_text("id, customer, total, note")
    console.look("send")
    console.page.keyboard.press("Escape")
    console.do(send, value='{"id": 9007199254740993, "customer": "east", "total": 2.5}', key="k", properties="a = b=c")
    message = consumer.receive(30_000)
    assert (message.value().id, message.partition_key(), message.properties()) == (2**53 + 1, "k", {"a": "b=c"})
    console.page.locator("summary").click()
    expect(console.page.locator("pre")).to_contain_text('"id": 9007199254740993')


def test_markup_stays_text_on_every_page(console, shop):
    console.go("namespace", "acme", "prod")
    console.do(console.button("New topic"), name=MARKUP_NAME)
    assert f"persistent://acme/prod/{MARKUP_NAME}" in shop.api("GET", "persistent/acme/prod")
    heading = console.page.get_by_role("heading", level=1)
    expect(heading).to_have_text(MARKUP_NAME)
    console.do(console.button("Send a message"), value=MARKUP, key=MARKUP, properties=f"<i>={MARKUP}")
    console.page.locator("summary").click()
    expect(console.page.locator("pre")).to_have_text(MARKUP)
    expect(console.page.locator(".facts dd").nth(2)).to_have_text(MARKUP)
    console.look("markup")
    console.link("Subscriptions").click()
    console.do(console.button("New subscription"), name=MARKUP)
    assert shop.api("GET", f"persistent/acme/prod/{quote(MARKUP_NAME, safe='')}/subscriptions") == [MARKUP]
    expect(console.row(MARKUP)).to_be_visible()
    console.button("Query").click()
    console.button("Run").click()
    expect(console.card("Result").get_by_role("cell").first).to_have_text(MARKUP)
    for page in ([], ["namespace", "acme", "prod"]):
        console.go(*page)
        expect(console.row(MARKUP_NAME)).to_be_visible()
        expect(console.page.locator("main img, main script, td b")).to_have_count(0)
    console.link(MARKUP_NAME).click()
    console.do(console.button("Delete"), name=MARKUP_NAME)


def test_sql_gives_rows_and_errors(console, shop):
    def run(query):
        console.page.locator(".CodeMirror").click()
        console.page.keyboard.press("Control+a")
        console.page.keyboard.insert_text(query)
        console.page.keyboard.press("Control+Enter")

    console.go("sql")
    orders = '"acme/prod/orders"'
    run(f"SELECT customer, count(*) AS orders, round(sum(total)) AS revenue\nFROM {orders}\nGROUP BY 1 ORDER BY 1")
    counts = console.card("Result").locator("td:nth-child(2)")
    expect(counts).to_have_count(4)
    assert sum(map(int, counts.all_inner_texts())) == shop.ORDERS
    console.look("sql")
    run(f"SELECT * FROM {orders}")
    expect(console.card("Result")).to_contain_text("The first 1,000 rows")
    run("SELEC 1")
    expect(console.page.get_by_role("alert")).to_contain_text("SELEC")
    run("SELECT count(*) FROM range(1000000000000) WHERE range % 7 = 8")
    console.button("Cancel").click()
    expect(console.page.get_by_role("alert")).to_contain_text("cancelled")


def test_a_function_shows_its_status_and_log(console, functions, root):
    console.go("functions", "acme", "prod")
    expect(console.page.get_by_text("Nothing runs in acme/prod")).to_be_visible()
    function = functions.deploy("picky.Picky", code=root / ".ci/python/console/picky.py", maxMessageRetries=0)
    function.send(MARKUP, "")
    console.page.get_by_label("Namespace").fill("public/default")
    console.button("Show namespace").click()
    expect(console.row(function.name)).to_contain_text("1 of 1 running")
    console.look("functions")
    console.link(function.name).click()
    expect(console.card("Log")).to_contain_text(MARKUP)
    expect(console.card("Latest errors")).to_contain_text("It is empty")
    console.look("function")
    console.do(console.button("Stop"))
    expect(console.page.locator(".title")).to_contain_text("Stopped")


def test_it_works_by_keyboard_alone(console, shop):
    keyboard = console.page.keyboard

    def tab_to(target):
        target.wait_for()
        for _ in range(60):
            keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return
        raise AssertionError(f"The Tab key does not reach {target}")

    console.go()
    for name in ("Tenants", "acme", "prod"):
        tab_to(console.link(name))
        keyboard.press("Enter")
    tab_to(console.button("New topic"))
    keyboard.press("Enter")
    expect(console.page.get_by_label("Name")).to_be_focused()
    keyboard.press("Escape")
    expect(console.button("New topic")).to_be_focused()
    keyboard.press("Space")
    expect(console.page.get_by_label("Name")).to_be_focused()
    keyboard.type("typed\n")
    tab_to(console.button("Query"))
    keyboard.press("Enter")
    tab_to(console.button("Run"))


def test_errors_say_what_is_wrong(console):
    console.topic("missing")
    expect(console.page.get_by_role("alert")).to_contain_text("missing")
    console.go("nowhere")
    expect(console.link("Go to the overview")).to_be_visible()
    console.topic("orders", "subscriptions")
    expect(console.row("billing")).to_be_visible()
    console.context.set_offline(True)
    expect(console.page.get_by_role("alert")).to_contain_text("The server does not answer")
    console.look("offline")
    console.context.set_offline(False)
    expect(console.page.get_by_role("alert")).to_have_count(0)


def test_a_narrow_dark_screen(open_console, shop):
    console = open_console(shop.server.http_url, viewport={"width": 420, "height": 900}, color_scheme="dark")
    console.topic("orders")
    expect(console.card("Ledgers")).to_be_visible()
    console.look("narrow")
