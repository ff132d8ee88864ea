// What the API says of functions and connectors.

import { pathOf } from "./names.js";

/** @import { Namespace } from "./names.js" */

/**
 * @typedef {Namespace & { kind: string, name: string }} Deployment
 * @typedef {{ exceptionString: string, timestampMs: number }} Fault
 * @typedef {{ running: boolean, error: string, numRestarts: number, workerId: string } & Record<string, unknown>} Instance
 * @typedef {{ numInstances: number, numRunning: number, instances: { instanceId: number, status: Instance }[] }} Status
 */

export const KINDS = ["function", "source", "sink"];

/**
 * @param {string} kind
 * @param {Namespace} namespace
 */
export const listPath = (kind, { tenant, namespace }) => `/admin/v3/${pathOf(`${kind}s`, tenant, namespace)}`;

/** @param {Deployment} deployment */
export const deploymentPath = (deployment) => `${listPath(deployment.kind, deployment)}/${pathOf(deployment.name)}`;

/**
 * Each kind has names of its own for the same figures.
 *
 * @param {Instance} instance
 */
export function figuresOf(instance) {
  const any = (/** @type {string[]} */ ...names) => names.map((name) => instance[name]).find(Boolean);
  const own = any("latestUserExceptions", "latestSourceExceptions", "latestSinkExceptions");
  return {
    received: Number(any("numReceived", "numReceivedFromSource", "numReadFromPulsar") ?? 0),
    done: Number(any("numSuccessfullyProcessed", "numWritten", "numWrittenToSink") ?? 0),
    failed: Number(any("numUserExceptions", "numSourceExceptions", "numSinkExceptions") ?? 0),
    faults: /** @type {Fault[]} */ ([own ?? [], instance.latestSystemExceptions ?? []].flat()),
  };
}
