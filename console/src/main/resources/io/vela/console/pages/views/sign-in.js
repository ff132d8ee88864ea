import { useState } from "preact/hooks";
import { credentials } from "../data/api.js";
import { field, fieldsOf } from "../ui/action.js";
import { html } from "../ui/html.js";
import { Card, Heading, Problem } from "../ui/parts.js";

/** @param {{ refusal: Error, done: () => void }} props */
export function SignInPage({ refusal, done }) {
  const [withPassword, setWithPassword] = useState(false);
  /** @param {SubmitEvent} event */
  const submit = (event) => {
    const { token, user, password } = fieldsOf(event);
    // A token is often copied with the "token:" of client.conf, or broken over lines.
    const bare = token?.replace(/\s/g, "").replace(/^(token:|Bearer)/, "");
    credentials.set(withPassword ? `Basic ${base64(`${user}:${password}`)}` : `Bearer ${encodeURI(bare)}`);
    done();
  };
  return html`
    <div class="narrow">
      <${Heading} title="Sign in" />
      <${Card}>
        <form onSubmit=${submit} key=${withPassword}>
          <p>This server asks who you are. The console has your rights, and forgets you when the tab is closed.</p>
          ${
            withPassword
              ? [
                  field("User", { name: "user", required: true, autocomplete: "username" }),
                  field("Password", { name: "password", type: "password", autocomplete: "current-password" }),
                ]
              : field("Token", { name: "token", type: "password", required: true }, "As vela tokens create prints it.")
          }
          ${credentials.get() && html`<${Problem} error=${refusal} />`}
          <div class="actions">
            <button type="button" class="quiet" onClick=${() => setWithPassword(!withPassword)}>
              ${withPassword ? "Use a token" : "Use a password"}
            </button>
            <button>Sign in</button>
          </div>
        </form>
      <//>
    </div>
  `;
}

/** @param {string} text */
const base64 = (text) => btoa(String.fromCharCode(...new TextEncoder().encode(text)));
