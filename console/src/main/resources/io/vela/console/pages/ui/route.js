// Where the user is. It is in the URL's fragment, so that any page can be bookmarked.

import { useEffect, useState } from "preact/hooks";

/** @import { Topic } from "../data/names.js" */

/** @param {string[]} parts */
export const link = (...parts) => `#/${parts.map(encodeURIComponent).join("/")}`;

/**
 * @param {Topic} topic
 * @param {string[]} tab
 */
export const topicLink = ({ domain, tenant, namespace, name }, ...tab) =>
  link("topic", domain, tenant, namespace, name, ...tab);

/** @param {string} target from {@link link} */
export function go(target) {
  location.hash = target;
}

/** @returns {string[]} */
export function useRoute() {
  const [fragment, setFragment] = useState(location.hash);
  useEffect(() => {
    const follow = () => setFragment(location.hash);
    addEventListener("hashchange", follow);
    follow();
    return () => removeEventListener("hashchange", follow);
  }, []);
  try {
    return fragment.slice(2).split("/").filter(Boolean).map(decodeURIComponent);
  } catch {
    return ["malformed"];
  }
}
