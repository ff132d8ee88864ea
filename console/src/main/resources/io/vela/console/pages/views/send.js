import { call, get, orElse } from "../data/api.js";
import { ADMIN, pathOf, topicPath } from "../data/names.js";
import { action, checkbox, field } from "../ui/action.js";
import { html } from "../ui/html.js";
import { useResource } from "../ui/resource.js";

/** @import { Topic } from "../data/names.js" */

/** @param {{ topic: Topic, onSent: (id: string) => void }} props */
export const SendButton = ({ topic, onSent }) =>
  action({
    label: "Send a message",
    title: `Send a message to ${topic.name}`,
    confirm: "Send",
    primary: true,
    form: [
      html`<label>Value<textarea name="value" rows="6" spellcheck=${false}></textarea></label>`,
      html`<${SchemaHint} topic=${topic} />`,
      checkbox("The value is bytes, written in Base64", "base64"),
      field("Key", { name: "key" }),
      html`<label>Properties<textarea name="properties" rows="2" placeholder="name=value"></textarea></label>`,
    ],
    run: async ({ value, base64, key, properties }) => {
      const message = { value, base64: Boolean(base64), key: key || undefined, properties: parse(properties) };
      const { id } = await (await call("POST", `${topicPath(topic)}/messages`, message)).json();
      onSent(id);
      return `Sent as ${id}.`;
    },
  });

/** @param {{ topic: Topic }} props */
function SchemaHint({ topic: { tenant, namespace, name } }) {
  const { data: schema } = useResource(() => {
    /** @type {Promise<{ type: string, data: string }>} */
    const latest = get(`${ADMIN}/schemas/${pathOf(tenant, namespace, name)}/schema`);
    return orElse(latest, null);
  }, [name]);
  if (!schema) {
    return html`<small>${schema === null ? "The topic has no schema, so the text is sent as UTF-8." : "…"}</small>`;
  }
  /** @type {{ name: string }[] | undefined} */
  const fields = ["AVRO", "JSON"].includes(schema.type) ? JSON.parse(schema.data).fields : undefined;
  const advice = fields ? `Write a JSON object with the fields ${fields.map((each) => each.name).join(", ")}.` : "";
  return html`<small>The topic's schema is ${schema.type}. ${advice}</small>`;
}

/**
 * @param {string} lines
 * @returns {Record<string, string>}
 */
function parse(lines) {
  const pairs = lines
    .split(/\r?\n/)
    .filter((line) => line.trim())
    .map((line) => {
      const [name, ...value] = line.split("=");
      if (value.length === 0) {
        throw new Error(`Write each property on a line of its own, as name=value. “${line}” has no =.`);
      }
      return [name.trim(), value.join("=").trim()];
    });
  return Object.fromEntries(pairs);
}
