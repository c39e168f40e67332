// Taking a list of drugs from a file or the clipboard.
import { ask } from "./server.js";

async function fill(picker) {
  const [file] = picker.files;
  if (!file) return;
  const notice = picker.form.querySelector("[role=alert]");
  try {
    const entries = await ask(`/api/lists?${new URLSearchParams({ name: file.name })}`, { method: "POST", body: file });
    const box = document.getElementById(picker.dataset.fills);
    Object.assign(box, { value: entries.join("\n"), rows: Math.min(entries.length + 1, 10) });
    notice.hidden = true;
  } catch (error) {
    Object.assign(notice, { textContent: error.message, hidden: false });
  }
}

/** A one-line box would run the pasted lines together, and a name could then pass for a direction. */
function pasteLines(event) {
  const lines = event.clipboardData.getData("text").split(/[\r\n]+/).filter((line) => line.trim());
  if (lines.length < 2) return;
  event.preventDefault();
  const box = event.target;
  box.setRangeText(lines.join("; "), box.selectionStart, box.selectionEnd, "end");
}

document.querySelectorAll("[data-fills]").forEach((picker) => picker.addEventListener("change", () => fill(picker)));
document.querySelectorAll("input[data-list]").forEach((box) => box.addEventListener("paste", pasteLines));

// A question searches the indexes of papers, whatever is chosen for a drug's search.
const effect = document.querySelector("#search #effect");
const showOptions = () => document.querySelectorAll("#search .options, #usual-hits").forEach((part) => (part.hidden = !!effect.value.trim()));
if (effect) {
  for (const change of ["input", "change"]) effect.addEventListener(change, showOptions);
  showOptions();
}
