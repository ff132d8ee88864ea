// The policies in force on a namespace or a topic, with where each value comes from.

import { call, get } from "../data/api.js";
import { sentence } from "../data/format.js";
import { describe, fieldsOf, partOf, titleOf, valueFrom } from "../data/policies.js";
import { action, checkbox, field } from "../ui/action.js";
import { html } from "../ui/html.js";
import { Card, tag } from "../ui/parts.js";
import { useResource, whenLoaded } from "../ui/resource.js";
import { actionCell, cell, row, table } from "../ui/table.js";

/** @import { Field, Policy } from "../data/policies.js" */

const NEAREST_FIRST = ["topic", "namespace", "server"];
const TONES = { topic: "good", namespace: "accent", server: "" };

/** @param {{ path: string, level: string }} props */
export function Policies({ path, level }) {
  const policies = useResource(() => /** @type {Promise<Policy[]>} */ (get(`${path}/policyOrigins`)), [path]);
  /** @param {Policy} policy */
  const rowOf = (policy) =>
    row(
      policy.name,
      cell(html`${titleOf(policy.name)}<small>${sentence(policy.subject)}</small>`),
      cell(
        describe(policy).map(
          ([label, value]) => html`<div>${label && html`<span class="aside">${label} </span>`}${value}</div>`,
        ),
      ),
      cell(
        html`<span title=${policy.origin === "server" ? policy.settings.join(", ") : null}
          >${tag(sentence(policy.origin), TONES[policy.origin])}</span
        >`,
      ),
      actionCell([
        policy.origin === level && removal(path, policy, policies.reload),
        change(path, policy, policies.reload),
      ]),
    );
  return html`<${Card}>
    <p class="aside">A topic's own value wins over its namespace's, and that over the server's settings.</p>
    ${whenLoaded(policies, (all) =>
      table({
        columns: ["Policy", "Value", "From", ""],
        items: all.toSorted((one, other) => NEAREST_FIRST.indexOf(one.origin) - NEAREST_FIRST.indexOf(other.origin)),
        search: { label: "Search policies", textOf: (policy) => `${titleOf(policy.name)} ${policy.subject}` },
        row: rowOf,
      }),
    )}
  <//>`;
}

/**
 * @param {string} path
 * @param {Policy} policy
 * @param {() => void} done
 */
function change(path, policy, done) {
  const { route } = policy;
  const fields = fieldsOf(policy);
  return (
    route &&
    fields.length > 0 &&
    action({
      label: "Change",
      title: titleOf(policy.name),
      confirm: "Save",
      form: [
        html`<p>${sentence(policy.subject)}. A change takes effect at once.</p>`,
        fields.map((each, index) => input(each, String(index), partOf(policy, each))),
      ],
      run: async (typed) => {
        const value = valueFrom(policy, typed);
        await (route.query
          ? call(route.method, `${path}/${route.path}?${route.path}=${encodeURIComponent(String(value))}`)
          : call(route.method, `${path}/${route.path}`, value));
        return `Saved ${titleOf(policy.name)}.`;
      },
      done,
    })
  );
}

/**
 * @param {string} path
 * @param {Policy} policy
 * @param {() => void} done
 */
const removal = (path, { name, route }, done) =>
  route &&
  action({
    label: "Remove",
    title: `Remove ${titleOf(name)}`,
    danger: true,
    form: html`<p>
      The value from the level above takes effect at once. If that keeps less, messages may be deleted.
    </p>`,
    run: () => call("DELETE", `${path}/${route.path}`).then(() => `Removed ${titleOf(name)}.`),
    done,
  });

/**
 * @param {Field} part
 * @param {string} name
 * @param {unknown} value
 */
function input({ name: partName, unit, words }, name, value) {
  const label = titleOf(partName) || "Value";
  switch (unit) {
    case "SWITCH":
      return checkbox(partName ? label : "On", name, value === true);
    case "WORD":
      return html`<label>
        ${label}
        <select name=${name}>
          ${words.map((word) => html`<option defaultSelected=${word === value}>${word}</option>`)}
        </select>
      </label>`;
    case "WORDS":
      return field(label, { name, defaultValue: String(value) }, `Some of ${words.join(", ")}.`);
    case "TEXT":
      return field(label, { name, defaultValue: value });
    default: {
      // The server reads a missing number as its default, and a retention of 0 deletes messages.
      const required = !partName || value !== undefined;
      return field(
        label,
        { name, type: "number", step: unit === "DECIMAL" ? "any" : 1, defaultValue: value, required },
        ["COUNT", "DECIMAL"].includes(unit) ? undefined : `In ${unit.toLowerCase()}.`,
      );
    }
  }
}
