// Talking to the server.

/** The reply's JSON. Throws the server's own words if it refuses. */
export async function ask(url, options) {
  const reply = await fetch(url, options).catch(() => {
    throw new Error("No reply came, so this may or may not have been saved. Reload the page to see, or try again.");
  });
  const body = await reply.json().catch(() => ({}));
  if (reply.status === 401) throw new Error("You are signed out. Reload the page to sign in.");
  if (!reply.ok) throw new Error(body.detail ?? `The server answered ${reply.status}.`);
  return body;
}

export function post(url, body) {
  return ask(url, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
}

let newest = 0;

/** Redraws the parts marked `data-live` from the server's page, keeping the focus and the scroll position. */
export async function refresh() {
  const turn = ++newest;
  const reply = await fetch(location.href, { headers: { Accept: "text/html" } });
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  if (turn !== newest) return;
  if (!reply.ok || reply.redirected) return location.reload();
  const focused = document.activeElement.id;
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (fresh && !fresh.isEqualNode(part)) part.replaceWith(fresh);
  }
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}
