import { ApiError, get } from "../data/api.js";
import { bytes, compact, count, rate, sentence } from "../data/format.js";
import { levels, rates, record, times } from "../data/history.js";
import { parseTopic } from "../data/names.js";
import { chart } from "../ui/chart.js";
import { html } from "../ui/html.js";
import { Card, Empty, Figures, Heading, Problem, tag } from "../ui/parts.js";
import { useResource, whenLoaded } from "../ui/resource.js";
import { link, topicLink } from "../ui/route.js";
import { cell, numberCell, row, table } from "../ui/table.js";

/** @import { Level, Overview, Remote } from "../data/history.js" */

const BUSIEST = 10;

/** @type {Record<string, string>} */
const BOOKIE_TONES = { WRITABLE: "good", READ_ONLY: "warn", DOWN: "bad" };

export function OverviewPage() {
  const overview = useResource(
    async () => {
      /** @type {Overview} */
      const latest = await get("/admin/vela/overview");
      record(latest);
      return latest;
    },
    [],
    2000,
  );
  const { data, error } = overview;
  const tags = data && tag(data.standalone ? "One server" : `Cluster ${data.cluster}`, "accent");
  return html`
    <${Heading} title="Overview" tags=${tags} />
    ${
      error instanceof ApiError && error.status === 401
        ? html`<${Empty} title="The overview is for super-users">
            <a href=${link("tenants")}>Open your tenant or namespace</a>
          <//>`
        : whenLoaded(overview, sections)
    }
  `;
}

/** @param {Overview} overview */
function sections(overview) {
  const latest = (/** @type {Level} */ level) => count(levels(level).at(-1) ?? 0);
  const remotes = remotesOf(overview);
  return html`
    ${overview.warning && html`<${Problem} error=${new Error(overview.warning)} />`}
    <${Figures}
      figures=${{
        "Loaded topics": latest("topics"),
        Producers: latest("producers"),
        Subscriptions: latest("subscriptions"),
        Consumers: latest("consumers"),
      }}
    />
    <div class="pairs">${charts()}</div>
    <${Card} title="Busiest topics">${busiest(overview)}<//>
    ${
      !overview.standalone &&
      html`<${Card} title="Brokers">${brokers(overview)}<//> <${Card} title="Bookies">${bookies(overview)}<//>`
    }
    ${remotes.length > 0 && html`<${Card} title="Replication">${replication(remotes)}<//>`}
    <p class="aside">The figures cover the loaded topics: those that were used since their server started.</p>
  `;
}

function charts() {
  const seconds = times();
  return [
    chart({
      title: "Messages",
      seconds,
      format: rate,
      lines: [
        { label: "In", colour: "accent", values: rates("messagesIn") },
        { label: "Out", colour: "good", values: rates("messagesOut") },
      ],
    }),
    chart({
      title: "Throughput",
      seconds,
      binary: true,
      format: (value) => `${bytes(value)}/s`,
      lines: [
        { label: "In", colour: "accent", values: rates("bytesIn") },
        { label: "Out", colour: "good", values: rates("bytesOut") },
      ],
    }),
    chart({
      title: "Backlog",
      seconds,
      format: compact,
      lines: [{ label: "Entries", colour: "accent", values: levels("backlog") }],
    }),
    chart({
      title: "Storage",
      seconds,
      binary: true,
      format: bytes,
      lines: [
        { label: "Hot", colour: "hot", values: levels("hotBytes") },
        { label: "Cold", colour: "cold", values: levels("coldBytes") },
      ],
    }),
  ];
}

/** @param {Overview} overview */
const busiest = ({ brokers }) =>
  table({
    columns: ["Topic", "#In", "#Out", "#Backlog", "#Size"],
    items: brokers
      .flatMap((broker) => broker.figures?.busiest ?? [])
      .sort((one, other) => other.rateIn + other.rateOut - one.rateIn - one.rateOut || other.backlog - one.backlog)
      .slice(0, BUSIEST),
    row: (each) =>
      row(
        each.topic,
        cell(html`<a href=${topicLink(parseTopic(each.topic))}>${each.topic.replace(/^persistent:..?/, "")}</a>`),
        numberCell(rate(each.rateIn)),
        numberCell(rate(each.rateOut)),
        numberCell(count(each.backlog)),
        numberCell(bytes(each.bytes)),
      ),
    empty: html`<${Empty} title="No topic is in use">
      Point a Pulsar client at <code>${brokers[0]?.serviceUrl}</code>, or ${" "}<a
        href=${link("namespace", "public", "default")}
        >create a topic</a
      >.
    <//>`,
  });

/** @param {Overview} overview */
const brokers = (overview) =>
  table({
    columns: ["Broker", "State", "#Topics", "#In", "#Out", "#Backlog"],
    items: overview.brokers,
    row: ({ id, figures, error }) =>
      figures
        ? row(
            id,
            cell(id),
            cell(tag("Up", "good")),
            numberCell(count(figures.topics)),
            numberCell(rate(rates("messagesIn", id).at(-1) ?? 0)),
            numberCell(rate(rates("messagesOut", id).at(-1) ?? 0)),
            numberCell(count(figures.backlog)),
          )
        : row(id, cell(id), cell(tag("No answer", "bad")), html`<td colspan="4">${error}</td>`),
  });

/** @param {Overview} overview */
const bookies = (overview) =>
  table({
    columns: ["Bookie", "State"],
    items: Object.entries(overview.bookies),
    row: ([id, state]) =>
      row(id, cell(id), cell(tag(sentence(state.toLowerCase().replace("_", "-")), BOOKIE_TONES[state]))),
  });

/**
 * @param {Overview} overview
 * @returns {[string, Remote][]}
 */
function remotesOf({ brokers }) {
  /** @type {Map<string, Remote>} */
  const sums = new Map();
  for (const [name, remote] of brokers.flatMap((broker) => Object.entries(broker.figures?.remotes ?? {}))) {
    const sum = sums.get(name) ?? { topics: 0, connected: 0, backlog: 0, rateOut: 0, rateIn: 0 };
    for (const figure of /** @type {(keyof Remote)[]} */ (Object.keys(sum))) {
      sum[figure] += remote[figure];
    }
    sums.set(name, sum);
  }
  return [...sums];
}

/** @param {[string, Remote][]} remotes */
const replication = (remotes) =>
  table({
    columns: ["Cluster", "State", "#Out", "#In", "#Backlog"],
    items: remotes,
    row: ([name, { topics, connected, rateOut, rateIn, backlog }]) =>
      row(
        name,
        cell(name),
        cell(tag(`${count(connected)} of ${count(topics)} topics connected`, connected === topics ? "good" : "warn")),
        numberCell(rate(rateOut)),
        numberCell(rate(rateIn)),
        numberCell(count(backlog)),
      ),
  });
