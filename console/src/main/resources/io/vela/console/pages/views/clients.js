// Who is connected to a topic.

import { count, rate, time } from "../data/format.js";
import { html } from "../ui/html.js";
import { Card, Empty, tag } from "../ui/parts.js";
import { cell, numberCell, row, table } from "../ui/table.js";

/** @import { Client, Stats } from "../data/topics.js" */

/** @param {{ stats: Stats }} props */
export const Clients = ({ stats }) => html`
  <${Card} title="Consumers">${consumers(stats)}<//>
  <${Card} title="Producers">${producers(stats)}<//>
  ${Object.keys(stats.replication).length > 0 && html`<${Card} title="Replication">${replicators(stats)}<//>`}
`;

/**
 * The sums of a partitioned topic lack these.
 *
 * @param {Partial<Client>} client
 */
const originCells = ({ address, clientVersion, connectedSince }) => [
  cell(html`${address?.replace(/^\//, "")}<small>${clientVersion}</small>`),
  cell(connectedSince && time(Date.parse(connectedSince))),
];

/** @param {Stats} stats */
const consumers = ({ subscriptions }) =>
  table({
    columns: ["Name", "Subscription", "Client", "Since", "#Out", "#Unacked", "#Permits"],
    items: Object.entries(subscriptions).flatMap(([subscription, { consumers }]) =>
      consumers.map((consumer) => ({ ...consumer, subscription })),
    ),
    empty: html`<${Empty} title="No consumer is connected" />`,
    row: (each, index) =>
      row(
        index,
        cell(each.consumerName),
        cell(each.subscription),
        originCells(each),
        numberCell(rate(each.msgRateOut)),
        numberCell(count(each.unackedMessages)),
        numberCell(count(each.availablePermits)),
      ),
  });

/** @param {Stats} stats */
const producers = ({ publishers }) =>
  table({
    columns: ["Name", "Access", "Client", "Since", "#In"],
    items: publishers,
    empty: html`<${Empty} title="No producer is connected" />`,
    row: (each, index) =>
      row(index, cell(each.producerName), cell(each.accessMode), originCells(each), numberCell(rate(each.msgRateIn))),
  });

/** @param {Stats} stats */
const replicators = ({ replication }) =>
  table({
    columns: ["Cluster", "State", "#Out", "#In", "#Backlog"],
    items: Object.entries(replication),
    row: ([cluster, each]) =>
      row(
        cluster,
        cell(cluster),
        cell(each.connected ? tag("Sending", "good") : tag("Not sending", "warn")),
        numberCell(rate(each.msgRateOut)),
        numberCell(rate(each.msgRateIn)),
        numberCell(count(each.replicationBacklog)),
      ),
  });
