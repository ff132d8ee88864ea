// A chart of the last minutes.

import { useEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import { time } from "../data/format.js";
import { html } from "./html.js";

const HEIGHT = 140;
const MIN_SPAN_SECONDS = 30;

/**
 * @typedef {object} ChartProps
 * @property {string} title
 * @property {number[]} seconds
 * @property {{ label: string, colour: string, values: (number | null)[] }[]} lines each colour names a CSS variable
 * @property {(value: number) => string} format
 * @property {boolean} [binary] whether the axis counts in powers of two
 */

/** @param {ChartProps} props */
export const chart = (props) => html`<${Chart} ...${props} />`;

/** @param {ChartProps} props */
function Chart(props) {
  const { title, seconds, lines, format } = props;
  const holder = useRef(/** @type {HTMLElement | null} */ (null));
  const plot = useRef(/** @type {uPlot | null} */ (null));
  useEffect(() => {
    const element = /** @type {HTMLElement} */ (holder.current);
    const made = new uPlot(optionsFor(props, element), [[], ...lines.map(() => [])], element);
    const resizes = new ResizeObserver(() => made.setSize({ width: element.clientWidth, height: HEIGHT }));
    resizes.observe(element);
    const themes = new MutationObserver(() => made.redraw(false, true));
    themes.observe(document.documentElement, { attributeFilter: ["data-theme"] });
    plot.current = made;
    return () => {
      resizes.disconnect();
      themes.disconnect();
      made.destroy();
    };
  }, []);
  useEffect(() => plot.current?.setData([seconds, ...lines.map((line) => line.values)]));
  return html`
    <section class="card chart" aria-label=${title}>
      <header>
        <h2>${title}</h2>
        <div class="legend">
          ${lines.map(({ label, colour, values }) => {
            const latest = values.at(-1) ?? null;
            return html`<span><i class=${colour}></i>${label} <b>${latest === null ? "–" : format(latest)}</b></span>`;
          })}
        </div>
      </header>
      <div ref=${holder} aria-hidden="true"></div>
    </section>
  `;
}

/**
 * @param {ArrayLike<number>} seconds
 * @returns {[number, number]}
 */
function spanOf(seconds) {
  const last = seconds[seconds.length - 1] ?? Date.now() / 1000;
  return [Math.min(seconds[0] ?? last, last - MIN_SPAN_SECONDS), last];
}

/**
 * Colours are looked up at each drawing, so they follow the theme.
 *
 * @param {ChartProps} props
 * @param {HTMLElement} element
 * @returns {uPlot.Options}
 */
function optionsFor({ lines, format, binary }, element) {
  /** @param {string} name */
  const colour = (name, opacity = "") => getComputedStyle(element).getPropertyValue(`--${name}`).trim() + opacity;
  const axis = { stroke: () => colour("faint"), font: "11px system-ui, sans-serif", ticks: { show: false } };
  return {
    width: element.clientWidth,
    height: HEIGHT,
    legend: { show: false },
    cursor: { show: false },
    padding: [8, 24, 0, 0],
    scales: {
      x: { range: (plot) => spanOf(plot.data[0]) },
      y: { range: (_, lowest, highest) => [0, Math.max(4, highest ?? 0) * 1.15] },
    },
    axes: [
      {
        ...axis,
        size: 24,
        space: 90,
        grid: { show: false },
        values: (_, ticks) => ticks.map((tick) => time(tick * 1000).slice(-8)),
      },
      {
        ...axis,
        size: 72,
        space: 28,
        grid: { stroke: () => colour("line"), width: 1 },
        ...(binary && { incrs: Array.from({ length: 53 }, (_, power) => 2 ** power) }),
        values: (_, ticks) => ticks.map(format),
      },
    ],
    series: [
      {},
      ...lines.map((line) => ({
        stroke: () => colour(line.colour),
        fill: () => colour(line.colour, "18"),
        width: 2,
        // The first value has no line yet.
        points: {
          size: 5,
          fill: () => colour(line.colour),
          show: (/** @type {uPlot} */ plot) => plot.data[0].length <= 2,
        },
      })),
    ],
  };
}
