// A key presses the control whose `data-key` it is. Within a passage, only that of the passage in focus.

const enabled = document.getElementById("keys-on");
enabled.checked = localStorage.getItem("keys") !== "off";
enabled.addEventListener("change", () => localStorage.setItem("keys", enabled.checked ? "on" : "off"));

function step(by) {
  const passages = [...document.querySelectorAll(".passage")];
  const current = passages.indexOf(document.activeElement.closest(".passage"));
  const next = current < 0 ? passages.find((p) => p.getBoundingClientRect().top >= 0) : passages[current + by];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

function controlFor(key) {
  const passage = document.activeElement.closest(".passage");
  return [...document.querySelectorAll("[data-key]")].find(
    (control) => control.dataset.key === key && !control.hidden && [null, passage].includes(control.closest(".passage")),
  );
}

function isTaken(event) {
  const typing = event.target.matches("input:not([type=checkbox]), select, textarea");
  const activating = event.key === "Enter" && event.target !== document.body;
  return typing || activating || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]");
}

document.addEventListener("keydown", (event) => {
  if (!enabled.checked || isTaken(event)) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (key === "j" || key === "k") return step(key === "j" ? 1 : -1);
  const control = controlFor(key);
  // A key that is held down must not decide finding after finding.
  if (!control || event.repeat) return;
  event.preventDefault();
  if (control.matches("input")) control.focus();
  else control.click();
});
