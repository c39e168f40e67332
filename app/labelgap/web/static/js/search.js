// The search form, and the progress of the run that it starts.
import { ask, post, refresh } from "./server.js";
import { complain } from "./toast.js";

const POLL_MILLISECONDS = 500;
// A shorter wait is not worth a dialog.
const UNNOTICED_MILLISECONDS = 700;
const form = document.getElementById("search");

function checkSources() {
  const { offline, pages, sources } = form.elements;
  sources.disabled = pages.disabled = offline.checked;
  const boxes = [...sources.elements];
  boxes[0].setCustomValidity(boxes.some((box) => box.checked) ? "" : "Choose at least one source.");
}

async function follow() {
  const { status, result } = document.getElementById("run").dataset;
  if (status === "done") return location.replace(result);
  if (status !== "running") return;
  // If the server is restarting, a later try gets through.
  setTimeout(() => refresh().then(() => showContact(true), () => showContact(false)).then(follow), POLL_MILLISECONDS);
}

function showContact(answered) {
  document.getElementById("no-contact").hidden = answered;
  document.body.classList.toggle("stalled", !answered);
}

/** A first search has to download the drug lists before it can start. That wait can be cancelled too. */
async function prepareAndSend(searchForm, submitter) {
  const waiting = document.getElementById("preparing");
  const cancel = new AbortController();
  waiting.onclose = () => cancel.abort();
  const timer = setTimeout(() => waiting.showModal(), UNNOTICED_MILLISECONDS);
  const body = new URLSearchParams(new FormData(searchForm, submitter));
  // Whatever is wrong with the search, the page that it leads to will say.
  await ask(`${searchForm.action}/prepare`, { method: "POST", body, signal: cancel.signal }).catch(() => {});
  clearTimeout(timer);
  if (cancel.signal.aborted) return;
  waiting.close();
  prepared = searchForm;
  searchForm.requestSubmit(submitter);
}

let prepared = null;

document.addEventListener("submit", (event) => {
  if (!event.target.matches("[action='/runs'], [action$='/again']")) return;
  if (event.target === prepared) return void (prepared = null);
  event.preventDefault();
  prepareAndSend(event.target, event.submitter);
});

if (form?.elements.sources) {
  form.addEventListener("change", checkSources);
  checkSources();
}

if (document.getElementById("run")) follow();
document.addEventListener("click", ({ target }) => {
  if (target.id === "cancel") post(target.dataset.url).then(refresh).catch(complain);
});
