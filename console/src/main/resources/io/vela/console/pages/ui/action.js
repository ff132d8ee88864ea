// A button that asks in a dialog before it changes anything.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { html } from "./html.js";
import { notify, Problem } from "./parts.js";

/** @import { ComponentChildren } from "preact" */

/**
 * @typedef {Record<string, string>} Fields a checkbox is there only when it is ticked
 * @typedef {object} ActionProps
 * @property {string} label of the button
 * @property {string} title of the dialog
 * @property {string} [confirm] on the dialog's button, if that is not the label
 * @property {boolean} [primary]
 * @property {boolean} [danger]
 * @property {ComponentChildren} form
 * @property {(fields: Fields) => Promise<string>} run gives what to tell the user
 * @property {() => void} [done]
 */

/** @param {ActionProps} props */
export const action = (props) => html`<${Action} ...${props} />`;

/**
 * @param {string} label
 * @param {Record<string, unknown>} attributes
 * @param {string} [help]
 */
export const field = (label, attributes, help) => html`
  <label>${label}<input autocomplete="off" spellcheck=${false} ...${attributes} /></label>
  ${help && html`<small>${help}</small>`}
`;

/**
 * @param {string} label
 * @param {string} name
 * @param {boolean} [ticked]
 */
export const checkbox = (label, name, ticked) =>
  html`<label class="check"><input type="checkbox" name=${name} defaultChecked=${ticked} />${label}</label>`;

/**
 * @param {SubmitEvent} event which is kept from leaving the page
 * @returns {Fields}
 */
export function fieldsOf(event) {
  event.preventDefault();
  return /** @type {Fields} */ (Object.fromEntries(new FormData(/** @type {HTMLFormElement} */ (event.target))));
}

/** @param {ActionProps} props */
function Action(props) {
  // A dialog's close event comes late, so it must not close one that was opened since.
  const [opening, setOpening] = useState(/** @type {object | null} */ (null));
  const onClose = () => setOpening((now) => (now === opening ? null : now));
  const look = props.primary ? "" : props.danger ? "quiet danger" : "quiet";
  return html`
    <button class=${look} aria-haspopup="dialog" onClick=${() => setOpening({})}>${props.label}</button>
    ${opening && html`<${Dialog} key=${opening} ...${props} onClose=${onClose} />`}
  `;
}

/** @param {ActionProps & { onClose: () => void }} props */
function Dialog({ label, title, confirm = label, danger, form, run, done, onClose }) {
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState(/** @type {Error | null} */ (null));
  useLayoutEffect(() => dialog.current?.showModal(), []);
  /** @param {SubmitEvent} event */
  const submit = async (event) => {
    const fields = fieldsOf(event);
    if (busy) {
      return;
    }
    setBusy(true);
    try {
      notify(await run(fields));
      dialog.current?.close();
      done?.();
    } catch (caught) {
      setError(/** @type {Error} */ (caught));
      setBusy(false);
    }
  };
  // Once a call is on its way, closing the dialog would only hide its outcome.
  const holdOpen = (/** @type {Event} */ event) => busy && event.preventDefault();
  return html`
    <dialog ref=${dialog} aria-label=${title} onClose=${onClose} onCancel=${holdOpen}>
      <article>
        <h2>${title}</h2>
        <form onSubmit=${submit}>
          ${form} ${error && html`<${Problem} error=${error} />`}
          <div class="actions">
            <button type="button" class="quiet" disabled=${busy} onClick=${() => dialog.current?.close()}>
              Cancel
            </button>
            <button class=${danger ? "danger" : ""} aria-busy=${busy}>${confirm}</button>
          </div>
        </form>
      </article>
    </dialog>
  `;
}
