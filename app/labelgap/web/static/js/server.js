// Talking to the server.

// With it, the server words its errors for someone who has no terminal.
const FROM_A_PAGE = { "X-Labelgap-Page": "1" };
const PATIENCE_MILLISECONDS = 30_000;
const NO_ANSWER = "The server is not answering, so this page may be out of date.";

/** The reply's JSON. Throws the server's own words if it refuses. */
export async function ask(url, options = {}) {
  const reply = await fetch(url, { ...options, headers: { ...FROM_A_PAGE, ...options.headers } }).catch(() => {
    throw new Error("No reply came, so this may or may not have been saved. Reload the page to see, or try again.");
  });
  const body = await reply.json().catch(() => ({}));
  if (reply.status === 401) throw new Error("You are signed out. Reload the page to sign in.");
  if (!reply.ok) throw new Error(body.detail ?? "The server could not do that. Try again in a moment.");
  return body;
}

export function post(url, body) {
  return ask(url, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
}

async function fetchPage() {
  const reply = await fetch(location.href, { headers: { Accept: "text/html" }, signal: AbortSignal.timeout(PATIENCE_MILLISECONDS) });
  // A proxy answers so for a server that has stopped.
  if (reply.status >= 502) throw new Error(NO_ANSWER);
  return { reply, page: new DOMParser().parseFromString(await reply.text(), "text/html") };
}

let newest = 0;

/** Redraws the parts marked `data-live` from the server's page, keeping the focus and the scroll position. */
export async function refresh() {
  const turn = ++newest;
  const { reply, page } = await fetchPage().catch(() => {
    throw new Error(NO_ANSWER);
  });
  if (turn !== newest) return;
  if (!reply.ok || reply.redirected) return location.reload();
  const focused = document.activeElement.id;
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (fresh && !fresh.isEqualNode(part)) part.replaceWith(fresh);
  }
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}
