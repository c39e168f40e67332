// Removing an upload or a label, once the user has read what that will do.
import { ask, refresh } from "./server.js";
import { tell } from "./toast.js";

const dialog = document.getElementById("removal");
const form = dialog.querySelector("form");
const problem = form.querySelector("[role=alert]");
let address;

async function offer(url) {
  const { question, effect } = await ask(url);
  address = url;
  document.getElementById("removal-title").textContent = question;
  document.getElementById("removal-effect").textContent = effect;
  problem.hidden = true;
  if (!dialog.open) dialog.showModal();
}

async function remove() {
  const { summary } = await ask(`${address}?search_again=${form.elements.search_again.checked}`, { method: "DELETE" });
  dialog.close();
  tell(summary);
  await refresh();
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-remove]");
  if (button) offer(button.dataset.remove).catch((error) => tell(error.message, { error: true }));
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const button = form.querySelector(".primary");
  button.disabled = button.classList.toggle("busy", true);
  await remove().catch((error) => Object.assign(problem, { textContent: error.message, hidden: false }));
  button.disabled = button.classList.toggle("busy", false);
});
