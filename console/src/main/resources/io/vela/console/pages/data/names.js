// Names of things, and the paths that the API has for them.

/** @typedef {{ tenant: string, namespace: string }} Namespace */
/** @typedef {Namespace & { domain: string, name: string }} Topic */

export const ADMIN = "/admin/v2";

/**
 * @param {string[]} names
 * @returns {string}
 */
export function pathOf(...names) {
  if (names.some((name) => name === "" || name === "." || name === "..")) {
    // The call would reach whatever lies above it.
    throw new Error("A browser cannot put an empty name, . or .. in a URL. Use vela admin for this.");
  }
  return names.map(encodeURIComponent).join("/");
}

/** @param {Namespace} namespace */
export const namespacePath = ({ tenant, namespace }) => `${ADMIN}/namespaces/${pathOf(tenant, namespace)}`;

/** @param {Topic} topic */
export const topicPath = ({ domain, tenant, namespace, name }) => `${ADMIN}/${pathOf(domain, tenant, namespace, name)}`;

/**
 * As in Pulsar, the server decodes a subscription's name twice.
 *
 * @param {Topic} topic
 * @param {string} name
 */
export const subscriptionPath = (topic, name) =>
  `${topicPath(topic)}/subscription/${pathOf(encodeURIComponent(name).replaceAll(".", "%2E"))}`;

/** @param {Topic} topic */
export const fullName = ({ domain, tenant, namespace, name }) => `${domain}://${tenant}/${namespace}/${name}`;

/**
 * @param {string} full
 * @returns {Topic}
 */
export function parseTopic(full) {
  const [scheme, , tenant, namespace, ...name] = full.split("/");
  return { domain: scheme.slice(0, -1), tenant, namespace, name: name.join("/") };
}

/**
 * @param {Topic} topic
 * @param {number} index
 * @returns {Topic}
 */
export const partitionOf = (topic, index) => ({ ...topic, name: `${topic.name}-partition-${index}` });
