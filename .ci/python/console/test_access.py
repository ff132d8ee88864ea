"""Who can use the console and the API from a browser."""

import base64
import hmac
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from browsing import api

KEY = b"0123456789abcdef0123456789abcdef"


def token_of(role):
    def encoded(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    claims = b".".join(encoded(json.dumps(part).encode()) for part in ({"alg": "HS256"}, {"sub": role}))
    return (claims + b"." + encoded(hmac.digest(KEY, claims, "sha256"))).decode()


class BlankPage(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()


@pytest.fixture
def page(browser):
    context = browser.new_context()
    yield context.new_page()
    context.close()


@pytest.fixture
def other_site():
    with ThreadingHTTPServer(("127.0.0.1", 0), BlankPage) as site:
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        yield site.server_port
        site.shutdown()


@pytest.mark.parametrize("host", ["other.test", "127.0.0.1"])
def test_another_sites_page_can_neither_change_nor_frame_anything(page, other_site, shop, host):
    page.goto(f"http://{host}:{other_site}/")
    url = f"{shop.server.http_url}/admin/v2/persistent/acme/prod/orders/subscription/billing/skip_all"
    with page.expect_response(url) as answer:
        page.evaluate("url => fetch(url, { method: 'POST', mode: 'no-cors' }).catch(() => {})", url)
    assert answer.value.status == 403
    assert shop.api("GET", "persistent/acme/prod/orders/stats")["subscriptions"]["billing"]["msgBacklog"] > 0
    with page.expect_console_message(lambda line: "frame-ancestors" in line.text):
        page.set_content(f'<iframe src="{shop.server.http_url}/console/"></iframe>')


def test_a_site_that_points_its_name_at_the_server_reads_nothing(page, shop):
    page.goto(shop.server.http_url.replace("127.0.0.1", "other.test") + "/nothing")
    statuses = page.evaluate(
        """() => Promise.all([
            fetch("/admin/v2/persistent/acme/prod/orders/messages"),
            fetch("/metrics", { headers: { "Accept-Language": "" }, referrerPolicy: "no-referrer" }),
            fetch("/admin/vela/sql", { method: "POST", body: '{"query": "SELECT 1"}' }),
        ].map(async (answer) => (await answer).status))"""
    )
    assert statuses == [403, 403, 403]


def test_a_user_signs_in_and_has_only_their_own_rights(serving, tmp_path, open_console):
    settings = [
        "authenticationEnabled=true",
        "authorizationEnabled=true",
        "authenticationProviders=org.apache.pulsar.broker.authentication.AuthenticationProviderToken",
        f"tokenSecretKey=data:;base64,{base64.b64encode(KEY).decode()}",
        "superUserRoles=root",
        "webServiceHostNames=vela.test",
    ]
    with serving(tmp_path, *settings) as server:
        api(server, "PUT", "tenants/acme", {"allowedClusters": ["standalone"], "adminRoles": ["ann"]}, token_of("root"))
        console = open_console(server.http_url.replace("127.0.0.1", "vela.test"))
        console.go()
        console.page.get_by_label("Token").fill("wrong")
        console.button("Sign in").click()
        expect(console.page.get_by_role("alert")).to_be_visible()
        console.look("sign-in")
        console.page.get_by_label("Token").fill(f" token:{token_of('ann')} ")
        console.button("Sign in").click()
        console.link("Open your tenant or namespace").click()
        console.page.get_by_label("Tenant or namespace").fill("acme")
        console.button("Open").click()
        console.do(console.button("New namespace"), name="own")
        expect(console.link("own")).to_be_visible()
        console.link("Topics").click()
        expect(console.page.get_by_role("alert")).to_contain_text("Not allowed")
        assert console.context.cookies() == []
        console.button("Sign out").click()
        expect(console.page.get_by_label("Token")).to_be_visible()
