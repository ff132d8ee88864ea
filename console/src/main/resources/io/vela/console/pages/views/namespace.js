import { call } from "../data/api.js";
import { bytes, count, plural, rate } from "../data/format.js";
import { fullName, namespacePath, topicPath } from "../data/names.js";
import { backlogOf, listTopics, statsOf } from "../data/topics.js";
import { action, checkbox, field } from "../ui/action.js";
import { html } from "../ui/html.js";
import { Card, Empty, Heading, Tabs, tag } from "../ui/parts.js";
import { useResource, whenLoaded } from "../ui/resource.js";
import { go, link, topicLink } from "../ui/route.js";
import { cell, numberCell, row, table } from "../ui/table.js";
import { Policies } from "./policies.js";

/** @import { Namespace, Topic } from "../data/names.js" */

const TABS = { topics: "Topics", policies: "Policies", functions: "Functions" };

/** @param {{ namespace: Namespace, tab?: string }} props */
export function NamespacePage({ namespace, tab = "topics" }) {
  const { tenant, namespace: name } = namespace;
  const trail = [
    ["Tenants", link("tenants")],
    [tenant, link("tenant", tenant)],
  ];
  const linkTo = (/** @type {string} */ other) =>
    other === "functions" ? link("functions", tenant, name) : link("namespace", tenant, name, other);
  return html`
    <${Heading} title=${`${tenant}/${name}`} trail=${trail}>${creation(namespace)}<//>
    <${Tabs} tabs=${TABS} current=${tab} linkTo=${linkTo} />
    ${
      tab === "policies"
        ? html`<${Policies} path=${namespacePath(namespace)} level="namespace" />`
        : html`<${Topics} namespace=${namespace} />`
    }
  `;
}

/** @param {{ namespace: Namespace }} props */
function Topics({ namespace }) {
  const topics = useResource(() => listTopics(namespace), [namespace]);
  return html`<${Card}>
    ${whenLoaded(topics, (items) =>
      table({
        columns: ["Topic", "#Subscriptions", "#In", "#Out", "#Backlog", "#Size"],
        items,
        search: { label: "Search topics", textOf: (topic) => topic.name },
        empty: html`<${Empty} title="No topics">Create one here, or let a client create it by using it.<//>`,
        row: (topic) => html`<${TopicRow} key=${fullName(topic)} topic=${topic} />`,
      }),
    )}
  <//>`;
}

/** @param {{ topic: Topic & { partitioned: boolean } }} props */
function TopicRow({ topic }) {
  const { data: stats, error } = useResource(() => statsOf(topic, topic.partitioned), [topic], 10_000);
  const name = cell(html`
    <a href=${topicLink(topic)}>${topic.name}</a>
    ${topic.partitioned && tag(stats?.metadata ? plural(stats.metadata.partitions, "partition") : "partitioned")}
    ${topic.domain !== "persistent" && tag(topic.domain)}
  `);
  return stats && !error
    ? row(
        0,
        name,
        numberCell(count(Object.keys(stats.subscriptions).length)),
        numberCell(rate(stats.msgRateIn)),
        numberCell(rate(stats.msgRateOut)),
        numberCell(count(backlogOf(stats))),
        numberCell(bytes(stats.storageSize ?? 0)),
      )
    : row(0, name, html`<td colspan="5" class="aside">${error?.message}</td>`);
}

/** @param {Namespace} namespace */
const creation = (namespace) =>
  action({
    label: "New topic",
    title: `New topic in ${namespace.tenant}/${namespace.namespace}`,
    confirm: "Create",
    primary: true,
    form: [
      field("Name", { name: "name", required: true }),
      field(
        "Partitions",
        { name: "partitions", type: "number", min: 0, defaultValue: 0, required: true },
        "0 makes a plain topic, which keeps all its messages in order.",
      ),
      checkbox("Non-persistent: it stores nothing, and delivers only to those who are connected", "fleeting"),
    ],
    run: async ({ name, partitions, fleeting }) => {
      const topic = { ...namespace, domain: fleeting ? "non-persistent" : "persistent", name: name.trim() };
      await (Number(partitions) > 0
        ? call("PUT", `${topicPath(topic)}/partitions`, Number(partitions))
        : call("PUT", topicPath(topic)));
      go(topicLink(topic));
      return `Created ${topic.name}.`;
    },
  });
