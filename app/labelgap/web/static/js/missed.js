// Marking an effect that the readers missed. Selecting words, before or in the dialog, fills in its form.

const dialog = document.getElementById("missed");
const form = dialog?.querySelector("form");
const text = document.getElementById("missed-text");
// Kept, because a tap on the button clears the selection before the click arrives.
let selected = null;

function selection() {
  const chosen = getSelection();
  if (!chosen.rangeCount || chosen.isCollapsed) return null;
  const range = chosen.getRangeAt(0);
  const within = [...document.querySelectorAll("[data-offset]")].find((each) => each.contains(range.commonAncestorContainer));
  if (!within) return null;
  const before = new Range();
  before.setStart(within, 0);
  before.setEnd(range.startContainer, range.startOffset);
  // The server counts characters, of which an emoji is one.
  return { within, words: range.toString(), start: Number(within.dataset.offset) + [...before.toString()].length };
}

function fill({ words, start }) {
  form.elements.words.value = words.trim();
  form.dataset.decide = JSON.stringify({ ...JSON.parse(form.dataset.decide), start });
}

function open(button) {
  const source = button.closest("article, .quoted").querySelector("[data-offset]");
  const { document: key, words = "", start = Number(source.dataset.offset), effect = "" } = JSON.parse(button.dataset.missed);
  text.textContent = source.textContent;
  text.dataset.offset = source.dataset.offset;
  form.reset();
  form.querySelector("[role=alert]").hidden = true;
  form.dataset.decide = JSON.stringify({ subject: "missed", document: key });
  form.elements.effect.value = effect;
  fill(selected?.within === source && !words ? selected : { words, start });
  selected = null;
  dialog.showModal();
}

if (dialog) {
  document.addEventListener("selectionchange", () => {
    const now = selection();
    if (now?.within === text) fill(now);
    else selected = now ?? selected;
  });
  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-missed]");
    if (button) open(button);
  });
}
