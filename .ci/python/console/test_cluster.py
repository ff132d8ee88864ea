"""The console on a cluster that replicates to a single server."""

from playwright.sync_api import expect

from browsing import api

CLUSTERS = ["east", "standalone"]


def test_a_cluster_is_shown_by_its_proxy_and_by_each_broker(serving, tmp_path, open_console, server):
    with serving(tmp_path, "clusterName=east", role="cluster-local") as cluster:
        urls = {"serviceUrl": server.http_url, "brokerServiceUrl": server.service_url}
        api(cluster, "PUT", "clusters/standalone", urls)
        api(cluster, "POST", "tenants/public", {"allowedClusters": CLUSTERS})
        api(cluster, "POST", "namespaces/public/default/replication", CLUSTERS)
        api(cluster, "PUT", "persistent/public/default/copied")
        api(cluster, "PUT", "persistent/public/default/copied/subscription/kept")
        brokers = api(cluster, "GET", "brokers")
        assert len(brokers) == 2
        # One of them does not own the topic.
        for sent, url in enumerate([*(f"http://{broker}" for broker in brokers), cluster.http_url], 1):
            console = open_console(url, viewport={"width": 1280, "height": 1400})
            console.go("topic", "persistent", "public", "default", "copied")
            console.do(console.button("Send a message"), value=url)
            expect(console.page.locator("summary")).to_have_count(sent)
            console.link("Storage").click()
            expect(console.page.locator(".timeline > .hot")).to_have_count(1)
        console.go()
        expect(console.card("Brokers").get_by_text("Up", exact=True)).to_have_count(2)
        expect(console.card("Bookies").get_by_text("Writable")).to_have_count(3)
        expect(console.card("Replication")).to_contain_text("1 of 1 topics connected")
        console.look("cluster")
