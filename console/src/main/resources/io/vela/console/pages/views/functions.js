import { get, orElse } from "../data/api.js";
import { count, sentence } from "../data/format.js";
import { deploymentPath, figuresOf, KINDS, listPath } from "../data/functions.js";
import { fieldsOf } from "../ui/action.js";
import { html } from "../ui/html.js";
import { Card, Empty, Heading, tag } from "../ui/parts.js";
import { useResource, whenLoaded } from "../ui/resource.js";
import { go, link } from "../ui/route.js";
import { cell, numberCell, row, table } from "../ui/table.js";

/** @import { Deployment, Status } from "../data/functions.js" */
/** @import { Namespace } from "../data/names.js" */

/** @param {{ namespace: Namespace }} props */
export function FunctionsPage({ namespace }) {
  const name = `${namespace.tenant}/${namespace.namespace}`;
  const deployments = useResource(() => listAll(namespace), [namespace], 5000);
  const open = (/** @type {SubmitEvent} */ event) => go(link("functions", ...fieldsOf(event).name.trim().split("/")));
  return html`
    <${Heading} title="Functions and connectors">
      <form class="actions" onSubmit=${open}>
        <input
          name="name"
          aria-label="Namespace"
          title="tenant/namespace"
          pattern="[^\\/]+/[^\\/]+"
          defaultValue=${name}
          required
        />
        <button class="quiet">Show namespace</button>
      </form>
    <//>
    <${Card}>
      ${whenLoaded(deployments, (items) =>
        table({
          columns: ["Name", "Kind", "State", "#Received", "#Done", "#Failed"],
          items,
          search: { label: "Search functions", textOf: (each) => each.name },
          empty: html`<${Empty} title=${`Nothing runs in ${name}`}>
            Deploy a function with <code>vela admin functions create</code>.
          <//>`,
          row: (each) => html`<${DeploymentRow} key=${each.name} deployment=${each} />`,
        }),
      )}
    <//>
  `;
}

/** @param {Status} status */
export function stateTag({ numRunning, numInstances, instances }) {
  if (instances.every(({ status }) => status.error === "It is stopped")) {
    return tag("Stopped");
  }
  return tag(`${numRunning} of ${numInstances} running`, numRunning === numInstances ? "good" : "bad");
}

/**
 * A role may have the grant for only some of the kinds.
 *
 * @param {Namespace} namespace
 * @returns {Promise<Deployment[]>}
 */
async function listAll(namespace) {
  const answers = KINDS.map((kind) => /** @type {Promise<string[]>} */ (get(listPath(kind, namespace))));
  const lists = await Promise.all(answers.map((answer) => orElse(answer, null)));
  if (lists.every((list) => list === null)) {
    await answers[0];
  }
  return lists.flatMap((names, index) => (names ?? []).map((name) => ({ ...namespace, kind: KINDS[index], name })));
}

/** @param {{ deployment: Deployment }} props */
function DeploymentRow({ deployment }) {
  const { tenant, namespace, kind, name } = deployment;
  const { data: status, error } = useResource(
    () => /** @type {Promise<Status>} */ (get(`${deploymentPath(deployment)}/status`)),
    [deployment],
    3000,
  );
  const total = (/** @type {"received" | "done" | "failed"} */ figure) =>
    numberCell(count(status?.instances.reduce((sum, each) => sum + figuresOf(each.status)[figure], 0) ?? 0));
  return row(
    0,
    cell(html`<a href=${link("function", tenant, namespace, kind, name)}>${name}</a>`),
    cell(sentence(kind)),
    status && !error
      ? [cell(stateTag(status)), total("received"), total("done"), total("failed")]
      : html`<td colspan="4" class="aside">${error?.message}</td>`,
  );
}
