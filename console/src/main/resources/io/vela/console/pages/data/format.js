// Numbers and times as people read them.

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const SHORT = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];

/** @type {[string, number][]} */
const TIME_UNITS = [
  ["year", 365 * 86_400_000],
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
  ["millisecond", 1],
];

/** @param {number} number */
export const count = (number) => WHOLE.format(number);

/** @param {number} number */
export const compact = (number) => COMPACT.format(number);

/** @param {number} perSecond */
export const rate = (perSecond) => `${(perSecond < 100 ? SHORT : WHOLE).format(Math.round(perSecond * 10) / 10)}/s`;

/**
 * @param {number} number
 * @param {string} noun
 */
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {number} amount */
export function bytes(amount) {
  const power = Math.min(BYTE_UNITS.length - 1, Math.floor(Math.log2(Math.max(1, amount)) / 10));
  return `${SHORT.format(amount / 1024 ** power)} ${BYTE_UNITS[power]}`;
}

/**
 * In the largest unit that keeps it exact.
 *
 * @param {number} ms
 */
export function duration(ms) {
  const [unit, length] = TIME_UNITS.find(([, each]) => ms % each === 0) ?? ["millisecond", 1];
  return plural(ms / length, unit);
}

/**
 * In the browser's time zone, and in the order of ISO 8601.
 *
 * @param {number} ms
 * @param {boolean} [withMillis]
 */
export function time(ms, withMillis = false) {
  const local = new Date(ms - new Date(ms).getTimezoneOffset() * 60_000);
  // Producers choose their messages' times, and may give any number.
  return Number.isNaN(local.getTime())
    ? String(ms)
    : local
        .toISOString()
        .replace("T", " ")
        .slice(0, withMillis ? -1 : -5);
}

/** @param {string} text */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * Parses JSON so that each number is written again with all its digits, where the browser can do that.
 *
 * @param {string} text
 * @returns {unknown}
 */
export function parseExactly(text) {
  const { rawJSON } = /** @type {{ rawJSON?: (source: string) => unknown }} */ (JSON);
  /** @type {(key: string, value: unknown, context?: { source?: string }) => unknown} */
  const keepDigits = (key, value, context) =>
    typeof value === "number" && rawJSON && context?.source && context.source !== String(value)
      ? rawJSON(context.source)
      : value;
  return JSON.parse(text, keepDigits);
}
