// The small pieces that pages are made of.

import { useEffect } from "preact/hooks";
import { ApiError } from "../data/api.js";
import { html } from "./html.js";

/** @import { ComponentChildren } from "preact" */

const NOTICE_MS = 6000;

/**
 * Tells that something was done, also to a screen reader.
 *
 * @param {string} text
 */
export function notify(text) {
  const notice = Object.assign(document.createElement("p"), { textContent: text });
  document.getElementById("notices")?.replaceChildren(notice);
  setTimeout(() => notice.remove(), NOTICE_MS);
}

/** @param {{ title: string, trail?: [string, string][], tags?: ComponentChildren, children?: ComponentChildren }} props */
export function Heading({ title, trail = [], tags, children }) {
  useEffect(() => {
    document.title = `${title} · Vela`;
  }, [title]);
  return html`
    <header class="heading">
      <div>
        ${
          trail.length > 0 &&
          html`<div class="trail" role="navigation" aria-label="Breadcrumb">
            ${trail.map(([text, target]) => html`<a href=${target}>${text}</a>`)}
          </div>`
        }
        <div class="title">
          <h1>${title}</h1>
          ${tags}
        </div>
      </div>
      <div class="actions">${children}</div>
    </header>
  `;
}

/** @param {{ title?: string, actions?: ComponentChildren, children: ComponentChildren }} props */
export const Card = ({ title, actions, children }) => html`
  <section class="card" aria-label=${title}>
    ${
      title &&
      html`<header>
        <h2>${title}</h2>
        <div class="actions">${actions}</div>
      </header>`
    }
    ${children}
  </section>
`;

/** @param {{ tabs: Record<string, string>, current: string, linkTo: (tab: string) => string }} props */
export const Tabs = ({ tabs, current, linkTo }) => html`
  <div class="tabs" role="navigation" aria-label="Sections">
    ${Object.entries(tabs).map(
      ([tab, label]) => html`<a href=${linkTo(tab)} aria-current=${tab === current ? "page" : null}>${label}</a>`,
    )}
  </div>
`;

/** @param {{ figures: Record<string, string> }} props */
export const Figures = ({ figures }) => html`
  <dl class="figures">
    ${Object.entries(figures).map(
      ([label, value]) =>
        html`<div>
          <dt>${label}</dt>
          <dd>${value}</dd>
        </div>`,
    )}
  </dl>
`;

/**
 * @param {string} text
 * @param {string} [tone] good, bad, warn, accent, or a tier
 */
export const tag = (text, tone = "") => html`<span class="tag ${tone}">${text}</span>`;

/** @param {{ title: string, children?: ComponentChildren }} props */
export const Empty = ({ title, children }) => html`
  <div class="empty">
    <strong>${title}</strong>
    <p>${children}</p>
  </div>
`;

/** @param {{ error: Error, retry?: () => void, stale?: boolean }} props */
export const Problem = ({ error, retry, stale }) => html`
  <div class="problem" role="alert">
    <div>
      ${error instanceof ApiError && error.isDenial && html`<strong>Not allowed. </strong>`}
      <span>${error.message}</span>
      ${stale && html`<small>What is shown below may be out of date.</small>`}
    </div>
    ${retry && html`<button class="quiet" onClick=${retry}>Try again</button>`}
  </div>
`;
