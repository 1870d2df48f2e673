// Requests to the server. Addresses are relative, so that the page also works under a proxy's prefix.

import { locale } from "./i18n.js";
import { askForKey, keyHeaders } from "./key.js";

const HUNG_MS = 10_000;

/** A failure: its kind, the server's own account if it gave one, and a `reason` and `values` to word it by. */
export class Problem extends Error {
  constructor(code, message = "", { reason, values } = {}) {
    super(message);
    Object.assign(this, { code, reason, values });
  }
}

const unreachable = (error) => (error.name === "AbortError" ? error : new Problem("network"));

/** A reply may rightly take minutes, so while it is awaited the server is asked whether it is still there. */
async function watched(reply) {
  let timer;
  const hung = new Promise((_, reject) => {
    const answers = () => fetch("health", { signal: AbortSignal.timeout(HUNG_MS) });
    const fail = () => reject(new Problem("network", "", { reason: "hung" }));
    timer = setInterval(() => answers().catch(fail), HUNG_MS);
  });
  try {
    return await Promise.race([hung, reply.catch((error) => Promise.reject(unreachable(error)))]);
  } finally {
    clearInterval(timer);
  }
}

/** The response, once it is a success. Asks for the API key for as long as the server refuses it. */
export async function request(path, { method, json, body, headers = {}, signal } = {}) {
  if (json) [body, headers] = [JSON.stringify(json), { ...headers, "Content-Type": "application/json" }];
  headers = { ...headers, "Accept-Language": locale };
  method ??= body ? "POST" : "GET";
  for (;;) {
    const key = keyHeaders();
    const response = await watched(fetch(path, { method, body, signal, headers: { ...headers, ...key } }));
    if (response.ok) return response;
    if (response.status !== 401 || !(await askForKey(key))) throw await problemOf(response);
  }
}

export async function call(path, options) {
  const response = await request(path, options);
  return response.status === 204 ? null : response.json();
}

/** The events of a reply in JSON lines, as they arrive. */
export async function* events(path, json, signal) {
  const response = await request(path, { json, signal, headers: { Accept: "application/x-ndjson" } });
  const reader = response.body.getReader();
  const decoder = new TextDecoder();
  let unfinished = "";
  for (;;) {
    const { value, done } = await watched(reader.read());
    if (done) return;
    const lines = decoder.decode(value, { stream: true }).split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    yield* lines.filter(Boolean).map((line) => JSON.parse(line));
  }
}

/** A file behind an `audio_url`, which the server keeps only for a while. */
export async function keptFile(url, signal) {
  try {
    const relative = url.replace(/^\//, ""); // the server does not know of a proxy's prefix
    return await (await request(relative, { signal })).blob();
  } catch (error) {
    throw error.code === "not_found" ? new Problem("expired") : error;
  }
}

async function problemOf(response) {
  const reply = await response.json().catch(() => null);
  if (reply?.code) return new Problem(reply.code, reply.message, reply);
  const code = { 404: "not_found", 413: "too_large", 502: "network", 504: "network" }[response.status];
  return new Problem(code ?? "failed", `HTTP ${response.status}`); // from a proxy
}
