// Data that a view loads and keeps fresh.

import { useEffect, useState } from "preact/hooks";
import { html } from "./html.js";
import { Problem } from "./parts.js";

/** @import { ComponentChildren } from "preact" */

/**
 * @template T
 * @typedef {{ data?: T, error?: Error, reload: () => void }} Resource
 */

/**
 * A failed refresh keeps the last data beside its error. Nothing is asked while the tab is hidden.
 *
 * @template T
 * @param {() => Promise<T>} load
 * @param {unknown[]} inputs it starts anew when one of them changes
 * @param {number} [everyMs]
 * @returns {Resource<T>}
 */
export function useResource(load, inputs, everyMs) {
  const subject = JSON.stringify(inputs);
  const [state, setState] = useState(/** @type {{ subject?: string, data?: T, error?: Error }} */ ({}));
  const [reloads, setReloads] = useState(0);
  useEffect(() => {
    let wanted = true;
    let timer = 0;
    const refresh = async (first = false) => {
      if (first || !document.hidden) {
        try {
          const data = await load();
          setState((old) => (wanted ? { subject, data } : old));
        } catch (caught) {
          const error = /** @type {Error} */ (caught);
          setState((old) => (wanted ? { subject, data: old.subject === subject ? old.data : undefined, error } : old));
        }
      }
      if (wanted && everyMs) {
        timer = setTimeout(refresh, everyMs);
      }
    };
    refresh(true);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [subject, reloads, everyMs]);
  return { ...(state.subject === subject ? state : {}), reload: () => setReloads((count) => count + 1) };
}

/**
 * @template T
 * @param {Resource<T>} resource
 * @param {(data: T) => ComponentChildren} show
 * @returns {ComponentChildren}
 */
export function whenLoaded({ data, error, reload }, show) {
  return html`
    ${error && html`<${Problem} error=${error} retry=${reload} stale=${data !== undefined} />`}
    ${data === undefined ? !error && html`<p class="loading" aria-busy="true">Loading…</p>` : show(data)}
  `;
}
