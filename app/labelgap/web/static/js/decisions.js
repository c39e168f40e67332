// Sending decisions and undoing them. `data-decide` holds what a button or a form asks for.
import { post, refresh } from "./server.js";
import { complain, tell, tellAt } from "./toast.js";

const DOUBLE_CLICK_MILLISECONDS = 600;
const note = document.getElementById("note");
// A note that is typed and not yet sent lasts while its finding's passages and stored copies are opened.
const draft = `note ${location.pathname}`;
let pending = Promise.resolve();
// Once a decision leads to another page, a second key press must not decide this one again.
let leaving = false;

/** One at a time and in order, so that quick keys lose nothing. */
function inTurn(action, onError = complain) {
  pending = pending.then(() => leaving || action()).catch(onError);
}

function leave(url, message, options) {
  leaving = true;
  tellAt(url, message, options);
}

const here = () => location.pathname + location.search;

/** The decision is saved by now, and the reviewer must hear so even if the page cannot be redrawn. */
function redraw(entry, options) {
  const said = [entry.summary, entry.outcome].filter(Boolean).join(". ");
  return refresh().then(
    () => tell(said, options),
    (error) => tell(`Saved: ${entry.summary}. ${error.message}`, { ...options, error: true }),
  );
}

/** A page about several drugs says around each control where its decision goes. */
async function decide(asked, control) {
  const place = control?.closest("[data-decisions]") ?? document.querySelector("[data-decisions]");
  const { decisions, run, next } = place.dataset;
  const entry = await post(decisions, { ...asked, run });
  const undoes = { id: entry.id, page: here() };
  if (asked.subject === "finding") {
    sessionStorage.removeItem(draft);
    return leave(next, entry.summary, { undoes });
  }
  if (asked.subject === "merge") return leave(here(), entry.summary, { undoes });
  document.querySelector("dialog[open]")?.close();
  await redraw(entry, { undoes });
}

async function undo({ undo: id, page = here() }) {
  const entry = await post(`/api/decisions/${id}/undo`);
  if (page !== here() || entry.subject === "merge") return leave(page, entry.summary);
  await redraw(entry);
}

function askForMore(dialogId, asked, title) {
  const dialog = document.getElementById(dialogId);
  if (title) dialog.querySelector("h2").textContent = title;
  const form = dialog.querySelector("form");
  form.reset();
  form.dataset.decide = JSON.stringify(asked);
  dialog.showModal();
}

/** The second half of a double click or tap can land on the next finding's page, which counts it as a first. */
function isSecondHalf(button, clicks) {
  if (!clicks) return false;
  const [id, when] = JSON.parse(sessionStorage.getItem("click")) ?? [];
  sessionStorage.setItem("click", JSON.stringify([button.id, Date.now()]));
  return clicks > 1 || (Boolean(id) && id === button.id && Date.now() - when < DOUBLE_CLICK_MILLISECONDS);
}

document.addEventListener("click", ({ target, detail: clicks }) => {
  const button = target.closest("button[data-decide], button[data-undo]");
  if (!button || isSecondHalf(button, clicks)) return;
  if (button.dataset.undo) return inTurn(() => undo(button.dataset));
  const asked = JSON.parse(button.dataset.decide);
  if (asked.choice === "wrong effect") return askForMore("correct", asked);
  if (asked.subject === "signal") return askForMore("signal", asked, button.getAttribute("aria-label"));
  if (asked.subject === "finding") asked.note = note.value;
  // Safari does not focus a button that is clicked, and the keys go on from the focus.
  button.focus({ preventScroll: true });
  inTurn(() => decide(asked, button));
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.decide) return;
  event.preventDefault();
  const filled = Object.fromEntries([...new FormData(form)].filter(([, value]) => value));
  const problem = form.querySelector("[role=alert]");
  problem.hidden = true;
  inTurn(
    () => form.closest("dialog").open && decide({ ...JSON.parse(form.dataset.decide), ...filled }),
    (error) => Object.assign(problem, { textContent: error.message, hidden: false }),
  );
});

if (note) note.value = sessionStorage.getItem(draft) ?? "";
note?.addEventListener("input", () => sessionStorage.setItem(draft, note.value));
note?.addEventListener("keydown", ({ key }) => {
  if (key !== "Enter" && key !== "Escape") return;
  note.blur();
  if (note.value) tell("The note is saved with your decision: choose one now.");
});

// The browser may bring the page back as it was left.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
