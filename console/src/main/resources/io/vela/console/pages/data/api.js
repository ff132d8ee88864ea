// Calls to the admin API, with the credentials that the user has given.

const STORED_CREDENTIALS = "vela.authorization";
const TIMEOUT_MS = 60_000;

export class ApiError extends Error {
  /**
   * @param {number} status 0 if no answer came
   * @param {string} reason
   */
  constructor(status, reason) {
    super(reason);
    this.status = status;
  }

  get isDenial() {
    return this.status === 401 || this.status === 403;
  }
}

/** They last as long as the tab, and are never in a cookie, which a browser would send for other sites too. */
export const credentials = {
  /** @returns {string | null} */
  get: () => sessionStorage.getItem(STORED_CREDENTIALS),
  /** @param {string} header */
  set: (header) => sessionStorage.setItem(STORED_CREDENTIALS, header),
};

/**
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body] sent as JSON
 * @param {AbortSignal} [signal]
 * @returns {Promise<Response>}
 */
export async function call(method, path, body, signal = AbortSignal.timeout(TIMEOUT_MS)) {
  const headers = new Headers({ "Content-Type": "application/json" });
  const authorization = credentials.get();
  if (authorization) {
    headers.set("Authorization", authorization);
  }
  // A page cannot follow a redirect to another broker. With this, the broker asks that one itself.
  const url = `${path}${path.includes("?") ? "&" : "?"}authoritative=true`;
  let response;
  try {
    response = await fetch(url, { method, headers, signal, cache: "no-store", body: JSON.stringify(body) });
  } catch {
    const doubt = method === "GET" ? "" : " The change may or may not have been made.";
    throw new ApiError(0, `The server does not answer. Check that Vela is running.${doubt}`);
  }
  if (!response.ok) {
    const refusal = await response.json().catch(() => ({}));
    throw new ApiError(response.status, refusal.reason ?? `The server answered with status ${response.status}.`);
  }
  return response;
}

/**
 * @template T
 * @param {string} path
 * @returns {Promise<T>}
 */
export async function get(path) {
  return (await call("GET", path)).json();
}

/**
 * @param {string} path
 * @returns {Promise<string>}
 */
export async function getText(path) {
  return (await call("GET", path)).text();
}

/**
 * Gives the fallback where the user lacks the right, or the thing does not exist.
 *
 * @template T, F
 * @param {Promise<T>} answer
 * @param {F} fallback
 * @returns {Promise<T | F>}
 */
export function orElse(answer, fallback) {
  return answer.catch((error) => {
    if (error instanceof ApiError && (error.isDenial || error.status === 404)) {
      return fallback;
    }
    throw error;
  });
}
