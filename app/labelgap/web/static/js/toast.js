// One line that says what just happened. It lasts across a move to the next page.

const SECONDS = 8;
const toast = document.getElementById("toast");
const [words, undo] = toast.children;
let timer;

/** `undoes` is `{id, page}`: a decision, and where it was made. Its key works on after the toast fades. */
export function tell(message, { undoes, error = false } = {}) {
  words.textContent = message;
  undo.hidden = !undoes;
  if (undoes) Object.assign(undo.dataset, { undo: undoes.id, page: undoes.page });
  toast.classList.toggle("error", error);
  toast.classList.add("shown");
  clearTimeout(timer);
  if (!error) timer = setTimeout(() => toast.classList.remove("shown"), SECONDS * 1000);
}

export const complain = (error) => tell(error.message, { error: true });

export function tellAt(url, message, options = {}) {
  sessionStorage.setItem("toast", JSON.stringify([message, options]));
  location.assign(url);
}

const carried = sessionStorage.getItem("toast");
sessionStorage.removeItem("toast");
if (carried) tell(...JSON.parse(carried));
