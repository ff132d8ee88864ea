// The frame around every page, and which page a URL shows.

import { render } from "preact";
import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import { ApiError, credentials, getText } from "./data/api.js";
import { ADMIN } from "./data/names.js";
import { html } from "./ui/html.js";
import { Empty, Heading, Problem } from "./ui/parts.js";
import { useResource, whenLoaded } from "./ui/resource.js";
import { link, useRoute } from "./ui/route.js";
import { ThemeSwitch } from "./ui/theme.js";
import { FunctionPage } from "./views/function.js";
import { FunctionsPage } from "./views/functions.js";
import { NamespacePage } from "./views/namespace.js";
import { OverviewPage } from "./views/overview.js";
import { SignInPage } from "./views/sign-in.js";
import { SqlPage } from "./views/sql.js";
import { TenantPage } from "./views/tenant.js";
import { TenantsPage } from "./views/tenants.js";
import { TopicPage } from "./views/topic.js";

/**
 * Each with the first parts of the URLs that lie under it.
 *
 * @param {string[]} namespace
 */
const sectionsFor = (namespace) => [
  { label: "Overview", target: link(), pages: [""] },
  { label: "Tenants", target: link("tenants"), pages: ["tenants", "tenant"] },
  { label: "Topics", target: link("namespace", ...namespace), pages: ["namespace", "topic"] },
  { label: "SQL", target: link("sql"), pages: ["sql"] },
  { label: "Functions", target: link("functions", ...namespace), pages: ["functions", "function"] },
];

/** @param {{ route: string[] }} props */
function Page({ route: [page = "", ...parts] }) {
  const [failure] = useErrorBoundary();
  if (failure) {
    return html`<${Problem} error=${failure} />`;
  }
  const [tenant, namespace, tab] = parts;
  if (page === "") {
    return html`<${OverviewPage} />`;
  } else if (page === "tenants") {
    return html`<${TenantsPage} />`;
  } else if (page === "tenant" && parts.length === 1) {
    return html`<${TenantPage} tenant=${tenant} />`;
  } else if (page === "namespace" && parts.length >= 2) {
    return html`<${NamespacePage} namespace=${{ tenant, namespace }} tab=${tab} />`;
  } else if (page === "topic" && parts.length >= 4) {
    const topic = { domain: parts[0], tenant: parts[1], namespace: parts[2], name: parts[3] };
    return html`<${TopicPage} topic=${topic} tab=${parts[4]} />`;
  } else if (page === "sql") {
    return html`<${SqlPage} table=${parts[0]} />`;
  } else if (page === "functions" && parts.length === 2) {
    return html`<${FunctionsPage} namespace=${{ tenant, namespace }} />`;
  } else if (page === "function" && parts.length === 4) {
    return html`<${FunctionPage} deployment=${{ tenant, namespace, kind: parts[2], name: parts[3] }} />`;
  }
  return html`
    <${Heading} title="No such page" />
    <${Empty} title="The console has nothing at this address"><a href=${link()}>Go to the overview</a><//>
  `;
}

/** Asks again now and then, so that a token which has expired leads back to signing in. */
function useSession() {
  return useResource(
    () =>
      getText(`${ADMIN}/brokers/version`).then(
        (version) => ({ version, refusal: null }),
        (error) =>
          error instanceof ApiError && error.status === 401 ? { version: "", refusal: error } : Promise.reject(error),
      ),
    [],
    30_000,
  );
}

/** @param {string[]} route */
function useLastNamespace([page, ...parts]) {
  const last = useRef(["public", "default"]);
  const named = page === "topic" ? parts.slice(1, 3) : page === "sql" ? [] : parts.slice(0, 2);
  last.current = named.length === 2 ? named : last.current;
  return last.current;
}

function App() {
  const route = useRoute();
  const session = useSession();
  const namespace = useLastNamespace(route);
  const main = useRef(/** @type {HTMLElement | null} */ (null));
  // A topic's or a namespace's tab is not a new page, so it keeps the focus and what is loaded.
  const place = route.slice(0, route[0] === "namespace" ? 3 : 5).join("\n");
  const firstPlace = useRef(/** @type {string | null} */ (place));
  useEffect(() => {
    if (place !== firstPlace.current) {
      firstPlace.current = null;
      main.current?.focus({ preventScroll: true });
      scrollTo(0, 0);
    }
  }, [place]);
  const signOut = () => {
    sessionStorage.clear();
    location.reload();
  };
  return html`
    <button class="skip" onClick=${() => main.current?.focus()}>Skip to the page</button>
    <div class="side">
      <a class="brand" href=${link()}><img src="icon.svg" alt="" />Vela</a>
      <div class="sections" role="navigation" aria-label="Main">
        ${sectionsFor(namespace).map(
          ({ label, target, pages }) =>
            html`<a href=${target} aria-current=${pages.includes(route[0] ?? "") ? "page" : null}>${label}</a>`,
        )}
      </div>
      <div class="foot">
        <${ThemeSwitch} />
        ${credentials.get() && html`<button class="quiet" onClick=${signOut}>Sign out</button>`}
        ${session.data?.version && html`<small>Version ${session.data.version}</small>`}
      </div>
    </div>
    <main ref=${main} tabindex="-1">
      ${whenLoaded({ ...session, error: session.data ? undefined : session.error }, ({ refusal }) =>
        refusal
          ? html`<${SignInPage} refusal=${refusal} done=${session.reload} />`
          : html`<${Page} key=${place} route=${route} />`,
      )}
    </main>
  `;
}

render(html`<${App} />`, /** @type {HTMLElement} */ (document.getElementById("app")));
