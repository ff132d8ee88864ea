import { call } from "../data/api.js";
import { count, rate, time } from "../data/format.js";
import { partitionOf, subscriptionPath } from "../data/names.js";
import { action, checkbox, field } from "../ui/action.js";
import { html } from "../ui/html.js";
import { Card, Empty, tag } from "../ui/parts.js";
import { actionCell, cell, numberCell, row, table } from "../ui/table.js";

/** @import { Topic } from "../data/names.js" */
/** @import { Stats } from "../data/topics.js" */

/** @typedef {{ topic: Topic, partitions: number, stats: Stats, done: () => void }} Props */

const EARLIEST = { ledgerId: -1, entryId: -1 };

/** @param {Props} props */
export function Subscriptions(props) {
  const persistent = props.topic.domain === "persistent";
  return html`<${Card} title="Subscriptions" actions=${persistent && creation(props)}>
    ${table({
      columns: ["Name", "Type", "#Consumers", "#Out", "#Backlog", "#Unacked", "Last ack", ""],
      items: Object.entries(props.stats.subscriptions),
      search: { label: "Search subscriptions", textOf: ([name]) => name },
      empty: html`<${Empty} title="No subscriptions">A subscription keeps each message until it is acknowledged.<//>`,
      row: ([name, each]) =>
        row(
          name,
          cell([name, persistent && !each.durable && tag("reader")]),
          cell(each.consumers.length > 0 ? each.type : "–"),
          numberCell(count(each.consumers.length)),
          numberCell(rate(each.msgRateOut)),
          numberCell([count(each.msgBacklog), each.msgDelayed > 0 && tag(`${count(each.msgDelayed)} delayed`)]),
          numberCell(count(each.unackedMessages)),
          cell(each.lastAckedTimestamp > 0 ? time(each.lastAckedTimestamp) : "–"),
          actionCell([
            persistent && [skip(props, name), reset(props, name), clear(props, name)],
            deletion(props, name),
          ]),
        ),
    })}
  <//>`;
}

/** @param {Props} props */
const creation = ({ topic, done }) =>
  action({
    label: "New subscription",
    title: `New subscription to ${topic.name}`,
    confirm: "Create",
    form: [
      field("Name", { name: "name", required: true }),
      checkbox("Start at the oldest stored message, and not at the end", "earliest", true),
    ],
    run: ({ name, earliest }) =>
      call("PUT", subscriptionPath(topic, name), earliest ? EARLIEST : undefined).then(() => `Created ${name}.`),
    done,
  });

/**
 * @param {Props} props
 * @param {string} name
 */
const skip = ({ topic, partitions, done }, name) =>
  action({
    label: "Skip",
    title: `Skip messages of ${name}`,
    form: [
      html`<p>The first entries of the backlog are acknowledged without being delivered. A batch is one entry.</p>`,
      field("Entries", { name: "entries", type: "number", min: 1, defaultValue: 1, required: true }),
      partitions > 0 &&
        field("Partition", { name: "index", type: "number", min: 0, max: partitions - 1, required: true }),
    ],
    run: async ({ entries, index }) => {
      const one = partitions > 0 ? partitionOf(topic, Number(index)) : topic;
      await call("POST", `${subscriptionPath(one, name)}/skip/${Number(entries)}`);
      return `Skipped ${count(Number(entries))} of the backlog of ${name}.`;
    },
    done,
  });

/**
 * @param {Props} props
 * @param {string} name
 */
const reset = ({ topic, done }, name) =>
  action({
    label: "Reset",
    title: `Reset ${name}`,
    form: [
      html`<p>
        It moves to the first stored message that was published at or after a time. Everything before that counts as
        acknowledged, and everything after it is delivered again.
      </p>`,
      field("Time", { name: "time", type: "datetime-local", step: "any" }, "Leave it empty for the oldest message."),
    ],
    run: async (fields) => {
      const timeMs = fields.time ? Math.max(0, new Date(fields.time).getTime()) : 0;
      await call("POST", `${subscriptionPath(topic, name)}/resetcursor/${timeMs}`);
      return `Reset ${name} to ${fields.time ? time(timeMs) : "the oldest message"}.`;
    },
    done,
  });

/**
 * @param {Props} props
 * @param {string} name
 */
const clear = ({ topic, done }, name) =>
  action({
    label: "Clear",
    title: `Clear the backlog of ${name}`,
    danger: true,
    form: html`<p>Its whole backlog is acknowledged. Messages that nothing else keeps are then deleted for good.</p>`,
    run: () => call("POST", `${subscriptionPath(topic, name)}/skip_all`).then(() => `Cleared the backlog of ${name}.`),
    done,
  });

/**
 * @param {Props} props
 * @param {string} name
 */
const deletion = ({ topic, done }, name) =>
  action({
    label: "Delete",
    title: `Delete the subscription ${name}`,
    danger: true,
    form: [
      html`<p>Its position is lost. Messages that nothing else keeps are then deleted for good.</p>`,
      checkbox("Disconnect its consumers", "force"),
    ],
    run: ({ force }) =>
      call("DELETE", `${subscriptionPath(topic, name)}?force=${Boolean(force)}`).then(() => `Deleted ${name}.`),
    done,
  });
