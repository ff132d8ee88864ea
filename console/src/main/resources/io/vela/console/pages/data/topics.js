// What the API says of topics.

import { get } from "./api.js";
import { ADMIN, parseTopic, pathOf, topicPath } from "./names.js";

/** @import { Namespace, Topic } from "./names.js" */

/**
 * @typedef {{ address: string, clientVersion: string, connectedSince: string }} Client
 * @typedef {Client & { producerName: string, accessMode: string, msgRateIn: number }} Producer
 * @typedef {Client & { consumerName: string, msgRateOut: number, unackedMessages: number, availablePermits: number }} Consumer
 * @typedef {object} Subscription
 * @property {string} type
 * @property {boolean} durable
 * @property {number} msgBacklog
 * @property {number} msgDelayed
 * @property {number} unackedMessages
 * @property {number} msgRateOut
 * @property {number} lastAckedTimestamp
 * @property {Consumer[]} consumers
 * @typedef {{ connected: boolean, replicationBacklog: number, msgRateOut: number, msgRateIn: number }} Replicator
 * @typedef {object} Stats
 * @property {number} msgRateIn
 * @property {number} msgRateOut
 * @property {number} storageSize
 * @property {number} offloadedStorageSize
 * @property {{ partitions: number }} [metadata]
 * @property {Producer[]} publishers
 * @property {Record<string, Subscription>} subscriptions
 * @property {Record<string, Replicator>} replication
 */

/**
 * A partitioned topic is listed once, without its partitions.
 *
 * @param {Namespace} namespace
 * @returns {Promise<(Topic & { partitioned: boolean })[]>}
 */
export async function listTopics({ tenant, namespace }) {
  const lists = ["persistent", "non-persistent"].map(async (domain) => {
    const path = `${ADMIN}/${pathOf(domain, tenant, namespace)}`;
    /** @type {string[][]} */
    const [plain, partitioned] = await Promise.all([get(path), get(`${path}/partitioned`)]);
    const parents = new Set(partitioned);
    return [...partitioned, ...plain.filter((name) => !parents.has(name.replace(/-partition-\d+$/, "")))].map(
      (name) => ({ ...parseTopic(name), partitioned: parents.has(name) }),
    );
  });
  const order = new Intl.Collator(undefined, { numeric: true });
  return (await Promise.all(lists)).flat().sort((one, other) => order.compare(one.name, other.name));
}

/**
 * @param {Topic} topic
 * @param {boolean} partitioned
 * @returns {Promise<Stats>}
 */
export const statsOf = (topic, partitioned) =>
  get(topicPath(topic) + (partitioned ? "/partitioned-stats?perPartition=false" : "/stats"));

/** @param {Stats} stats */
export const backlogOf = (stats) => Object.values(stats.subscriptions).reduce((sum, each) => sum + each.msgBacklog, 0);
