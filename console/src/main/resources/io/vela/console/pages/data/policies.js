// Policies' values as people read them, and back from a form.

import { bytes, count, duration, sentence } from "./format.js";

/**
 * @typedef {{ name: string, unit: string, words: string[] }} Field its name is empty if it is the whole value
 * @typedef {object} Policy
 * @property {string} name
 * @property {string} subject
 * @property {unknown} value
 * @property {"server" | "namespace" | "topic"} origin
 * @property {string[]} settings
 * @property {Field[]} fields
 * @property {{ method: string, path: string, query: boolean }} [route]
 */

/** @type {Record<string, (amount: number) => string>} */
const AMOUNTS = {
  BYTES: bytes,
  MEGABYTES: (amount) => bytes(amount * 2 ** 20),
  MILLISECONDS: duration,
  SECONDS: (amount) => duration(amount * 1000),
  MINUTES: (amount) => duration(amount * 60_000),
};

/** The unit that ends a name. It is said with the value. */
const UNIT_SUFFIX = /(In)?(Bytes|Seconds|Minutes|Ms|MB)$/;

/** @param {string} name in camel case */
export const titleOf = (name) =>
  sentence(
    name
      .replace(UNIT_SUFFIX, (unit) => (name.startsWith("offloadThreshold") ? `In${unit}` : ""))
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .replace(/\bttl\b/, "TTL"),
  );

/**
 * Policies that declare no fields are one value, whose unit ends their name.
 *
 * @param {Policy} policy
 * @returns {Field[]} empty for a value that no form can hold
 */
export function fieldsOf({ name, value, fields }) {
  if (fields.length > 0 || typeof value === "object") {
    return fields;
  }
  const suffix = name.match(UNIT_SUFFIX)?.[2].toUpperCase().replace("MS", "MILLISECONDS");
  return [{ name: "", unit: typeof value === "number" ? (suffix ?? "COUNT") : "TEXT", words: [] }];
}

/**
 * @param {Policy} policy
 * @param {Field} field
 * @returns {unknown}
 */
export const partOf = ({ value }, { name }) => (name ? /** @type {Record<string, unknown>} */ (value)[name] : value);

/**
 * @param {Policy} policy
 * @returns {[string, string][]} each part's label and value
 */
export function describe(policy) {
  const fields = fieldsOf(policy);
  if (fields.length === 0) {
    return [["", JSON.stringify(policy.value).replace(/^(\{\}|\[\])$/, "none")]];
  }
  return fields
    .filter((field) => partOf(policy, field) !== undefined)
    .map((field) => [titleOf(field.name), spell(partOf(policy, field), field.unit)]);
}

/**
 * @param {unknown} value
 * @param {string} unit
 */
function spell(value, unit) {
  if (typeof value === "boolean") {
    return value ? "on" : "off";
  }
  if (typeof value !== "number") {
    return (Array.isArray(value) ? value.join(", ") : String(value)) || "none";
  }
  if (value < 0) {
    return "no limit";
  }
  return value === 0 || unit === "DECIMAL" ? String(value) : (AMOUNTS[unit] ?? count)(value);
}

/**
 * Numbers stay text, which the server takes, so that none loses a digit.
 *
 * @param {Policy} policy
 * @param {Record<string, string>} typed by each field's place
 * @returns {unknown}
 */
export function valueFrom(policy, typed) {
  const parts = fieldsOf(policy).map(({ name, unit }, index) => {
    const text = typed[index]?.trim();
    const words = () => text.split(/[\s,]+/).filter(Boolean);
    return [name, unit === "SWITCH" ? Boolean(text) : unit === "WORDS" ? words() : text || undefined];
  });
  return parts[0][0] === "" ? parts[0][1] : Object.fromEntries(parts);
}
