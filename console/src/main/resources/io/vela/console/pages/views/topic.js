import { useState } from "preact/hooks";
import { call, get } from "../data/api.js";
import { bytes, count, plural, rate } from "../data/format.js";
import { fullName, partitionOf, topicPath } from "../data/names.js";
import { backlogOf, statsOf } from "../data/topics.js";
import { action, checkbox, field } from "../ui/action.js";
import { html } from "../ui/html.js";
import { Figures, Heading, Tabs, tag } from "../ui/parts.js";
import { useResource, whenLoaded } from "../ui/resource.js";
import { go, link, topicLink } from "../ui/route.js";
import { Clients } from "./clients.js";
import { Ledgers } from "./ledgers.js";
import { Messages } from "./messages.js";
import { Policies } from "./policies.js";
import { SendButton } from "./send.js";
import { Subscriptions } from "./subscriptions.js";

/** @import { Topic } from "../data/names.js" */
/** @import { Stats } from "../data/topics.js" */

const TABS = {
  storage: "Storage",
  messages: "Messages",
  subscriptions: "Subscriptions",
  clients: "Clients",
  policies: "Policies",
};

/** @param {{ topic: Topic, tab?: string }} props */
export function TopicPage({ topic, tab: chosenTab = "" }) {
  const [partition, setPartition] = useState(0);
  const [sent, setSent] = useState(0);
  const state = useResource(
    async () => {
      /** @type {{ partitions: number }} */
      const { partitions } = await get(`${topicPath(topic)}/partitions`);
      return { partitions, stats: await statsOf(topic, partitions > 0) };
    },
    [topic],
    2000,
  );
  const persistent = topic.domain === "persistent";
  const tabs = persistent ? TABS : { subscriptions: TABS.subscriptions, clients: TABS.clients };
  const tab = Object.hasOwn(tabs, chosenTab) ? chosenTab : Object.keys(tabs)[0];
  const partitions = state.data?.partitions ?? 0;
  const one = partitions > 0 ? partitionOf(topic, partition) : topic;
  const picker = partitions > 0 && partitionPicker(partitions, partition, setPartition);

  /** @param {string} id */
  const onSent = (id) => {
    setPartition(partitions > 0 ? Number(id.split(":")[2]) : 0);
    setSent(sent + 1);
    go(topicLink(topic, "messages"));
  };
  /** @param {Stats} stats */
  const content = (stats) => {
    switch (tab) {
      case "storage":
        return html`<${Ledgers} key=${one.name} topic=${one} picker=${picker} />`;
      case "messages":
        return html`<${Messages} key=${`${one.name} ${sent}`} topic=${one} picker=${picker} />`;
      case "subscriptions":
        return html`<${Subscriptions} topic=${topic} partitions=${partitions} stats=${stats} done=${state.reload} />`;
      case "clients":
        return html`<${Clients} stats=${stats} />`;
      default:
        // A partition has the policies of its topic.
        return html`<${Policies} path=${topicPath(topic).replace(/-partition-\d+$/, "")} level="topic" />`;
    }
  };
  const tags = [partitions > 0 && tag(plural(partitions, "partition")), !persistent && tag(topic.domain)];
  return html`
    <${Heading} title=${topic.name} trail=${trailOf(topic)} tags=${tags}>
      ${
        state.data && [
          deletion(topic, partitions > 0),
          persistent && html`<a role="button" class="quiet" href=${link("sql", fullName(topic))}>Query</a>`,
          persistent && html`<${SendButton} topic=${topic} onSent=${onSent} />`,
        ]
      }
    <//>
    ${whenLoaded(
      state,
      ({ stats }) => html`
        <${Figures} figures=${figuresOf(stats)} />
        <${Tabs} tabs=${tabs} current=${tab} linkTo=${(/** @type {string} */ other) => topicLink(topic, other)} />
        ${content(stats)}
      `,
    )}
  `;
}

/** @param {Topic} topic */
const trailOf = ({ tenant, namespace }) => [
  ["Tenants", link("tenants")],
  [tenant, link("tenant", tenant)],
  [namespace, link("namespace", tenant, namespace)],
];

/** @param {Stats} stats */
const figuresOf = (stats) => ({
  In: rate(stats.msgRateIn),
  Out: rate(stats.msgRateOut),
  "Backlog entries": count(backlogOf(stats)),
  Size: bytes(stats.storageSize ?? 0),
  Offloaded: bytes(stats.offloadedStorageSize ?? 0),
});

/**
 * @param {number} partitions
 * @param {number} chosen
 * @param {(index: number) => void} choose
 */
const partitionPicker = (partitions, chosen, choose) => html`
  <select
    aria-label="Partition"
    value=${chosen}
    onChange=${(/** @type {{ currentTarget: HTMLSelectElement }} */ event) => choose(Number(event.currentTarget.value))}
  >
    ${Array.from({ length: partitions }, (_, index) => html`<option value=${index}>Partition ${index}</option>`)}
  </select>
`;

/**
 * @param {Topic} topic
 * @param {boolean} partitioned
 */
const deletion = (topic, partitioned) =>
  action({
    label: "Delete",
    title: `Delete the topic ${topic.name}`,
    danger: true,
    form: [
      html`<p>
        This deletes its messages, hot and offloaded, with its subscriptions and schemas. It cannot be undone.
      </p>`,
      field("Type the topic's name", { name: "name", required: true }),
      checkbox("Disconnect its producers and consumers", "force"),
    ],
    run: async ({ name, force }) => {
      if (name.trim() !== topic.name.trim()) {
        throw new Error("That is not this topic's name. Nothing was deleted.");
      }
      await call("DELETE", `${topicPath(topic)}${partitioned ? "/partitions" : ""}?force=${Boolean(force)}`);
      go(link("namespace", topic.tenant, topic.namespace));
      return `Deleted ${topic.name}.`;
    },
  });
