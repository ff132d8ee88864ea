import { call, get } from "../data/api.js";
import { ADMIN, namespacePath, pathOf } from "../data/names.js";
import { action, field } from "../ui/action.js";
import { html } from "../ui/html.js";
import { Card, Empty, Heading } from "../ui/parts.js";
import { useResource, whenLoaded } from "../ui/resource.js";
import { link } from "../ui/route.js";
import { actionCell, cell, row, table } from "../ui/table.js";
import { NAME_HELP } from "./tenants.js";

/** @param {{ tenant: string }} props */
export function TenantPage({ tenant }) {
  const namespaces = useResource(
    () => /** @type {Promise<string[]>} */ (get(`${ADMIN}/namespaces/${pathOf(tenant)}`)),
    [tenant],
  );
  const creation = action({
    label: "New namespace",
    title: `New namespace in ${tenant}`,
    confirm: "Create",
    primary: true,
    form: field("Name", { name: "name", required: true }, NAME_HELP),
    run: ({ name }) =>
      call("PUT", namespacePath({ tenant, namespace: name.trim() })).then(() => `Created ${tenant}/${name}.`),
    done: namespaces.reload,
  });
  /** @param {string} namespace */
  const rowOf = (namespace) =>
    row(
      namespace,
      cell(html`<a href=${link("namespace", tenant, namespace)}>${namespace}</a>`),
      actionCell(
        action({
          label: "Delete",
          title: `Delete the namespace ${tenant}/${namespace}`,
          danger: true,
          form: html`<p>Only a namespace without topics can be deleted. Its policies and grants go with it.</p>`,
          run: () => call("DELETE", namespacePath({ tenant, namespace })).then(() => `Deleted ${tenant}/${namespace}.`),
          done: namespaces.reload,
        }),
      ),
    );
  return html`
    <${Heading} title=${tenant} trail=${[["Tenants", link("tenants")]]}>${creation}<//>
    <${Card}>
      ${whenLoaded(namespaces, (names) =>
        table({
          columns: ["Namespace", ""],
          items: names.map((name) => name.slice(tenant.length + 1)),
          search: { label: "Search namespaces", textOf: (name) => name },
          empty: html`<${Empty} title="No namespaces">A namespace holds topics that share their policies.<//>`,
          row: rowOf,
        }),
      )}
    <//>
  `;
}
