// Suggestions under a text box, as an ARIA combobox.
import { ask } from "./server.js";

function suggest(input) {
  const list = document.getElementById(input.getAttribute("aria-controls"));
  let active = -1;

  /** In a list, only the last entry is completed. */
  function typed() {
    const before = "list" in input.dataset ? input.value.match(/^(.*[,;] *)?/)[0] : "";
    return { before, q: input.value.slice(before.length) };
  }

  function show(names) {
    list.replaceChildren(...names.map((name, place) => option(name, `${list.id}-${place}`)));
    list.hidden = !names.length;
    input.ariaExpanded = String(!list.hidden);
    highlight(-1);
  }

  function highlight(place) {
    active = place;
    [...list.children].forEach((item, at) => (item.ariaSelected = String(at === place)));
    input.setAttribute("aria-activedescendant", list.children[place]?.id ?? "");
  }

  function choose(item) {
    input.value = typed().before + item.textContent;
    show([]);
    input.dispatchEvent(new Event("change", { bubbles: true }));
    if ("submits" in input.dataset) input.form.requestSubmit();
  }

  input.addEventListener("input", async () => {
    const { q } = typed();
    highlight(-1);
    const names = await ask(`${input.dataset.names}?${new URLSearchParams("list" in input.dataset ? { q, classes: true } : { q })}`).catch(() => []);
    if (q === typed().q && document.activeElement === input) show(names);
  });

  input.addEventListener("keydown", (event) => {
    if (list.hidden) return;
    const count = list.children.length;
    if (event.key === "ArrowDown") highlight((active + 1) % count);
    else if (event.key === "ArrowUp") highlight((Math.max(active, 0) + count - 1) % count);
    else if (event.key === "Enter" && active >= 0) choose(list.children[active]);
    else if (event.key === "Escape") show([]);
    else return;
    event.preventDefault();
  });

  input.addEventListener("blur", () => show([]));
  input.form.addEventListener("submit", () => show([]));
  // Otherwise the box would lose the focus, and the list close, before the click arrives.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  list.addEventListener("click", ({ target }) => target.role === "option" && choose(target));
}

function option(textContent, id) {
  return Object.assign(document.createElement("li"), { id, role: "option", textContent });
}

document.querySelectorAll("[data-names]").forEach(suggest);
