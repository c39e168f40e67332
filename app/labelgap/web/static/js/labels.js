// Comparing a stored label with a file.
import { ask } from "./server.js";

const form = document.getElementById("with-file");

form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const [file] = form.querySelector("[type=file]").files;
  const query = new URLSearchParams({ name: file.name, [form.elements.side.value]: form.elements.stored.value });
  const [button, problem] = ["button", "[role=alert]"].map((part) => form.querySelector(part));
  const changes = document.getElementById("changes");
  problem.hidden = changes.hidden = true;
  button.disabled = button.classList.toggle("busy", true);
  try {
    // The server's template has escaped the label's text.
    changes.innerHTML = (await ask(`/labels/diff?${query}`, { method: "POST", body: file })).html;
    changes.hidden = false;
    changes.focus();
  } catch (error) {
    Object.assign(problem, { textContent: error.message, hidden: false });
  }
  button.disabled = button.classList.toggle("busy", false);
});
