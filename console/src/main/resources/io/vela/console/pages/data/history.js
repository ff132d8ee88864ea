// The last minutes of the cluster's figures. The server keeps none, so they start when the console is opened.

/**
 * @typedef {"topics" | "producers" | "subscriptions" | "consumers" | "backlog" | "hotBytes" | "coldBytes"} Level
 * @typedef {"messagesIn" | "messagesOut" | "bytesIn" | "bytesOut"} Counter
 * @typedef {{ topics: number, connected: number, backlog: number, rateOut: number, rateIn: number }} Remote
 * @typedef {{ topic: string, rateIn: number, rateOut: number, backlog: number, bytes: number }} Busy
 * @typedef {Record<Level | Counter, number> & { remotes: Record<string, Remote>, busiest: Busy[] }} Figures
 * @typedef {{ id: string, serviceUrl: string, figures?: Figures, error?: string }} Broker
 * @typedef {object} Overview
 * @property {string} cluster
 * @property {string} version
 * @property {boolean} standalone
 * @property {Broker[]} brokers
 * @property {Record<string, string>} bookies
 * @property {string} [warning]
 */

export const WINDOW_SECONDS = 300;

/** A longer pause, as when the page was hidden, is drawn as a gap. */
const MAX_STEP_SECONDS = 15;

/** @type {{ seconds: number, brokers: Broker[] }[]} */
const samples = [];

/** @param {Overview} overview */
export function record({ brokers }) {
  const seconds = Date.now() / 1000;
  const last = samples.at(-1);
  if (last && seconds - last.seconds > MAX_STEP_SECONDS) {
    samples.push({ seconds: last.seconds + 1, brokers: [] });
  }
  samples.push({ seconds, brokers });
  samples.splice(
    0,
    samples.findIndex((sample) => sample.seconds >= seconds - WINDOW_SECONDS),
  );
}

export const times = () => samples.map((sample) => sample.seconds);

/**
 * @param {Level} level
 * @returns {(number | null)[]}
 */
export const levels = (level) => samples.map(({ brokers }) => sum(brokers.map((broker) => broker.figures?.[level])));

/**
 * A counter falls when a topic is unloaded. That broker's rate is then unknown for one step.
 *
 * @param {Counter} counter
 * @param {string} [brokerId] all brokers if it is left out
 * @returns {(number | null)[]}
 */
export const rates = (counter, brokerId) =>
  samples.map(({ seconds, brokers }, index) => {
    const before = samples[index - 1];
    const chosen = brokers.filter(({ id }) => brokerId === undefined || id === brokerId);
    return sum(
      chosen.map(({ id, figures }) => {
        const earlier = before?.brokers.find((broker) => broker.id === id)?.figures;
        return figures && earlier && figures[counter] >= earlier[counter]
          ? (figures[counter] - earlier[counter]) / (seconds - before.seconds)
          : undefined;
      }),
    );
  });

/** @param {(number | undefined)[]} parts */
function sum(parts) {
  const known = parts.filter((part) => part !== undefined);
  return known.length === 0 ? null : known.reduce((total, part) => total + part);
}
