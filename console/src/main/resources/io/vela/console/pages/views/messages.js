// Pages through a topic's messages. It moves no subscription.

import { useState } from "preact/hooks";
import { get } from "../data/api.js";
import { parseExactly, sentence, time } from "../data/format.js";
import { topicPath } from "../data/names.js";
import { fieldsOf } from "../ui/action.js";
import { html } from "../ui/html.js";
import { Card, Empty, notify, tag } from "../ui/parts.js";
import { useResource, whenLoaded } from "../ui/resource.js";

/** @import { ComponentChildren } from "preact" */
/** @import { Topic } from "../data/names.js" */

/**
 * @typedef {object} Message
 * @property {string} id
 * @property {number} publishTime
 * @property {number} [eventTime]
 * @property {string} producer
 * @property {string} [key]
 * @property {Record<string, string>} properties
 * @property {string} [value]
 * @property {boolean} json
 * @property {boolean} cut
 * @property {string} [problem]
 */

const LINE_CHARACTERS = 300;

/** @param {{ topic: Topic, picker: ComponentChildren }} props */
export function Messages({ topic, picker }) {
  const [start, setStart] = useState(/** @type {Record<string, string>} */ ({}));
  const page = useResource(() => read(topic, start), [start]);
  const messages = page.data ?? [];
  /** @param {Record<string, string>} where */
  const jump = (where) => {
    setStart(where);
    page.reload();
  };
  /**
   * At either end the page stays as it is.
   *
   * @param {Record<string, string>} where
   * @param {string} atEnd
   */
  const step = async (where, atEnd) => {
    const beyond = await read(topic, { ...where, count: "1" }).catch(() => null);
    return beyond?.length === 0 ? notify(atEnd) : jump(where);
  };
  const older = () => step({ before: messages[0].id }, "There are no older messages.");
  const newer = () => step({ after: messages[messages.length - 1].id }, "There are no newer messages.");
  /** @param {SubmitEvent} event */
  const jumpToTime = (event) => jump({ publishTime: String(new Date(fieldsOf(event).time).getTime()) });
  return html`
    <${Card}>
      <div class="toolbar">
        <div class="actions">
          ${picker}
          <button class="quiet" onClick=${() => jump({ from: "0:0" })}>Oldest</button>
          <button class="quiet" disabled=${page.data?.length === 0} onClick=${() => messages.length && older()}>
            Older
          </button>
          <button class="quiet" disabled=${page.data?.length === 0} onClick=${() => messages.length && newer()}>
            Newer
          </button>
          <button class="quiet" onClick=${() => jump({})}>Newest</button>
        </div>
        <form class="actions" onSubmit=${jumpToTime}>
          <input type="datetime-local" name="time" step="any" aria-label="Publish time" required />
          <button class="quiet">Jump to time</button>
        </form>
      </div>
      ${whenLoaded(page, () =>
        messages.length > 0
          ? html`<div class="messages">
              <div class="line" aria-hidden="true">
                <span>Published</span><span>Id</span><span>Key</span><span>Value</span>
              </div>
              ${messages.map((message) => html`<${MessageLine} key=${message.id} message=${message} />`)}
            </div>`
          : html`<${Empty} title="No messages">
              ${
                start.publishTime
                  ? "None was published at or after that time."
                  : "Send one, and it shows here. Without a subscription or a retention policy, it is soon deleted."
              }
            <//>`,
      )}
    <//>
  `;
}

/**
 * @param {Topic} topic
 * @param {Record<string, string>} start
 * @returns {Promise<Message[]>}
 */
async function read(topic, start) {
  /** @type {{ messages: Message[] }} */
  const page = await get(`${topicPath(topic)}/messages?${new URLSearchParams(start)}`);
  return page.messages;
}

/** @param {{ message: Message }} props */
function MessageLine({ message }) {
  const [open, setOpen] = useState(false);
  const { id, publishTime, key, value, problem } = message;
  return html`
    <details onToggle=${(/** @type {ToggleEvent} */ event) => setOpen(event.newState === "open")}>
      <summary class="line">
        <span>${time(publishTime, true)}</span>
        <span>${id}</span>
        <span>${key}</span>
        <span>${problem && tag("not decoded", "warn")}${value?.slice(0, LINE_CHARACTERS) ?? tag("null")}</span>
      </summary>
      ${open && whole(message)}
    </details>
  `;
}

/** @param {Message} message */
function whole({ producer, eventTime, key, properties, value, json, cut, problem }) {
  const facts = [
    ["Producer", producer],
    ["Key", key],
    ["Event time", eventTime && time(eventTime, true)],
    ["Problem", problem && sentence(problem)],
    ...Object.entries(properties).map(([name, text]) => [`Property ${name}`, text]),
  ];
  return html`
    <dl class="facts">
      ${facts
        .filter(([, text]) => typeof text === "string")
        .map(
          ([label, text]) =>
            html`<dt>${label}</dt>
              <dd>${text}</dd>`,
        )}
    </dl>
    ${
      typeof value === "string" &&
      html`<pre tabindex="0">${json && !cut ? JSON.stringify(parseExactly(value), null, 2) : value}</pre>`
    }
    ${cut && html`<p class="aside">This is the start of a long message. <code>vela consume</code> gives all of it.</p>`}
  `;
}
