// The search form, and the progress of the run that it starts.
import { post, refresh } from "./server.js";
import { tell } from "./toast.js";

const POLL_MILLISECONDS = 500;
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
  setTimeout(() => refresh().catch(() => {}).then(follow), POLL_MILLISECONDS);
}

form?.addEventListener("submit", () => form.querySelector("button").classList.add("busy"));
if (form?.elements.sources) {
  form.addEventListener("change", checkSources);
  checkSources();
}

if (document.getElementById("run")) follow();
document.addEventListener("click", ({ target }) => {
  if (target.id === "cancel") post(target.dataset.url).then(refresh, (error) => tell(error.message, { error: true }));
});
