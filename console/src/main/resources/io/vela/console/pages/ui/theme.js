// Light or dark: the system's choice, until the user makes one.

import { useLayoutEffect, useState } from "preact/hooks";
import { html } from "./html.js";

const STORED_THEME = "vela.theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

export function ThemeSwitch() {
  const [theme, setTheme] = useState(preferred);
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    systemIsDark.onchange = () => setTheme(preferred());
  }, [theme]);
  const other = theme === "dark" ? "light" : "dark";
  const choose = () => {
    localStorage.setItem(STORED_THEME, other);
    setTheme(other);
  };
  return html`<button class="quiet" onClick=${choose}>${other === "dark" ? "Dark theme" : "Light theme"}</button>`;
}

function preferred() {
  return localStorage.getItem(STORED_THEME) ?? (systemIsDark.matches ? "dark" : "light");
}
