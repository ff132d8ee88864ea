import { call, get, orElse } from "../data/api.js";
import { ADMIN, pathOf } from "../data/names.js";
import { action, field, fieldsOf } from "../ui/action.js";
import { html } from "../ui/html.js";
import { Card, Empty, Heading } from "../ui/parts.js";
import { useResource, whenLoaded } from "../ui/resource.js";
import { go, link } from "../ui/route.js";
import { actionCell, cell, row, table } from "../ui/table.js";

export const NAME_HELP = "Letters, digits and - _ = : .";

export function TenantsPage() {
  const tenants = useResource(() => orElse(/** @type {Promise<string[]>} */ (get(`${ADMIN}/tenants`)), null), []);
  return html`
    <${Heading} title="Tenants">${tenants.data && creation(tenants.reload)}<//>
    <${Card}>${whenLoaded(tenants, (names) => (names ? list(names, tenants.reload) : openByName()))}<//>
  `;
}

/**
 * @param {string[]} names
 * @param {() => void} done
 */
const list = (names, done) =>
  table({
    columns: ["Tenant", ""],
    items: names,
    search: { label: "Search tenants", textOf: (name) => name },
    empty: html`<${Empty} title="No tenants">A tenant holds namespaces, which hold topics.<//>`,
    row: (name) =>
      row(
        name,
        cell(html`<a href=${link("tenant", name)}>${name}</a>`),
        actionCell(
          action({
            label: "Delete",
            title: `Delete the tenant ${name}`,
            danger: true,
            form: html`<p>Only a tenant without namespaces can be deleted.</p>`,
            run: () => call("DELETE", `${ADMIN}/tenants/${pathOf(name)}`).then(() => `Deleted ${name}.`),
            done,
          }),
        ),
      ),
  });

/** @param {() => void} done */
const creation = (done) =>
  action({
    label: "New tenant",
    title: "New tenant",
    confirm: "Create",
    primary: true,
    form: [
      field("Name", { name: "name", required: true }, NAME_HELP),
      field("Admin roles", { name: "roles" }, "With commas between them. They matter once authorization is on."),
    ],
    run: async ({ name, roles }) => {
      /** @type {{ cluster: string }} */
      const { cluster } = await get("/admin/vela/overview");
      const adminRoles = roles
        .split(",")
        .map((role) => role.trim())
        .filter(Boolean);
      await call("PUT", `${ADMIN}/tenants/${pathOf(name.trim())}`, { adminRoles, allowedClusters: [cluster] });
      return `Created ${name}.`;
    },
    done,
  });

function openByName() {
  /** @param {SubmitEvent} event */
  const open = (event) => {
    const parts = fieldsOf(event).name.trim().split("/").filter(Boolean);
    go(link(parts.length === 1 ? "tenant" : "namespace", ...parts));
  };
  return html`
    <form class="narrow" onSubmit=${open}>
      <p>Only a super-user may list the tenants. Open yours by its name.</p>
      ${field("Tenant or namespace", { name: "name", required: true, placeholder: "acme, or acme/prod" })}
      <button>Open</button>
    </form>
  `;
}
