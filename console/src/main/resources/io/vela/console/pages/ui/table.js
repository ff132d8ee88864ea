// Tables, with search and paging.

import { useState } from "preact/hooks";
import { count } from "../data/format.js";
import { html } from "./html.js";
import { Empty } from "./parts.js";

/** @import { ComponentChildren } from "preact" */

const PAGE_ROWS = 20;

/**
 * @template T
 * @typedef {object} TableProps
 * @property {ComponentChildren[]} columns one that starts with # holds numbers, and an empty one holds buttons
 * @property {T[]} items
 * @property {(item: T, index: number) => ComponentChildren} row gives a keyed tr
 * @property {ComponentChildren} [empty]
 * @property {{ label: string, textOf: (item: T) => string }} [search]
 */

/**
 * @template T
 * @param {TableProps<T>} props
 */
export const table = (props) => html`<${Table} ...${props} />`;

/**
 * @param {string | number} key
 * @param {ComponentChildren[]} cells
 */
export const row = (key, ...cells) =>
  html`<tr key=${key}>
    ${cells}
  </tr>`;

/** @param {ComponentChildren} content */
export const cell = (content) => html`<td>${content}</td>`;

/** @param {ComponentChildren} content */
export const numberCell = (content) => html`<td class="number">${content}</td>`;

/** @param {ComponentChildren} buttons */
export const actionCell = (buttons) => html`<td><div class="actions">${buttons}</div></td>`;

/**
 * @template T
 * @param {TableProps<T>} props
 */
function Table({ columns, items, row, empty, search }) {
  const [wanted, setWanted] = useState("");
  const [chosenPage, setPage] = useState(0);
  if (items.length === 0 && empty) {
    return empty;
  }
  const words = wanted.trim().toLowerCase();
  const found = search && words ? items.filter((item) => search.textOf(item).toLowerCase().includes(words)) : items;
  const lastPage = Math.max(0, Math.ceil(found.length / PAGE_ROWS) - 1);
  const page = Math.min(chosenPage, lastPage);
  const first = page * PAGE_ROWS;
  const shown = found.slice(first, first + PAGE_ROWS);
  /** @param {InputEvent & { currentTarget: HTMLInputElement }} event */
  const onSearch = (event) => {
    setWanted(event.currentTarget.value);
    setPage(0);
  };
  return html`
    ${
      search && html`<input type="search" aria-label=${search.label} placeholder=${search.label} onInput=${onSearch} />`
    }
    <div class="scroll" tabindex="0">
      <table>
        <thead>
          <tr>
            ${columns.map(headOf)}
          </tr>
        </thead>
        <tbody>
          ${shown.map((item, index) => row(item, first + index))}
        </tbody>
      </table>
    </div>
    ${words && found.length === 0 && html`<${Empty} title="Nothing matches">No name contains “${wanted}”.<//>`}
    ${
      lastPage > 0 &&
      html`<div class="pager">
        <span>${count(first + 1)}–${count(first + shown.length)} of ${count(found.length)}</span>
        <button class="quiet" disabled=${page === 0} onClick=${() => setPage(page - 1)}>Previous</button>
        <button class="quiet" disabled=${page === lastPage} onClick=${() => setPage(page + 1)}>Next</button>
      </div>`
    }
  `;
}

/** @param {ComponentChildren} column */
function headOf(column) {
  if (column === "") {
    return html`<th scope="col" aria-label="Actions"></th>`;
  }
  return typeof column === "string" && column.startsWith("#")
    ? html`<th scope="col" class="number">${column.slice(1)}</th>`
    : html`<th scope="col">${column}</th>`;
}
