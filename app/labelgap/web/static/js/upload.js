// Previewing a file, and storing it.
import { ask } from "./server.js";

function send(form, url) {
  const [file] = form.querySelector("[type=file]").files;
  const query = new URLSearchParams([["name", file.name], ...[...new FormData(form)].filter(([, value]) => value)]);
  for (const { dataset, value } of form.querySelectorAll("[data-column]")) {
    if (value) query.append("column", `${dataset.column}=${value}`);
  }
  return ask(`${url}?${query}`, { method: "POST", body: file });
}

function say(form, lines, tone = "") {
  const notice = form.querySelector("[role=status]");
  Object.assign(notice, { textContent: lines.join("\n"), className: `notice lines ${tone}`, hidden: !lines.length });
}

function tabulate(form, documents) {
  const fields = [...form.querySelectorAll("[data-field]")].map((heading) => heading.dataset.field);
  const body = form.querySelector("tbody");
  body.replaceChildren();
  for (const each of documents) {
    const row = body.insertRow();
    for (const field of fields) row.insertCell().textContent = each[field] ?? "–";
  }
  form.querySelector(".preview").hidden = !documents.length;
}

const targetOf = (form) => form && { upload: form.dataset.upload, noun: form.dataset.noun, words: form.querySelector("button").textContent };
const [documentForm, labelForm] = ["documents", "labels"].map((id) => targetOf(document.getElementById(id)));

/** Makes a form store its file as another does, so that a label in the wrong one needn't be chosen again. */
function aim(form, { upload, noun, words }) {
  Object.assign(form.dataset, { upload, noun });
  form.querySelector("button").textContent = words;
}

let newestPreview = 0;
let previewed;

async function preview(form) {
  const turn = ++newestPreview;
  const refused = (error) => ({ documents: [], problems: [error.message] });
  const { documents, problems, label } = await send(form, form.dataset.preview).catch(refused);
  if (turn !== newestPreview) return;
  tabulate(form, documents);
  aim(form, label ? labelForm : documentForm);
  if (label) return say(form, [`This is ${label.drug ? `a label for ${label.drug}` : "a drug’s label"}, not a file of reports. It will be stored as a label.`]);
  say(form, problems, documents.length ? "" : "error");
  if (!documents.length) form.querySelector("details").open = true;
}

async function store(form) {
  const button = form.querySelector("button");
  button.disabled = button.classList.toggle("busy", true);
  // The preview tells whether the file is a label.
  await previewed;
  newestPreview++;
  try {
    const { added, known, updated, undated, blocked, passed_over: passed, problems, notice = [] } = await send(form, form.dataset.upload);
    const noun = form.dataset.noun + (added === 1 ? "" : "s");
    const others = { "Already stored": known, "Now with more of their columns": updated, "Kept without a date": undated, "Erased on request, and left out": blocked, "Passed over": passed };
    const counts = Object.entries(others).flatMap(([words, count]) => (count ? `${words}: ${count.toLocaleString("en")}.` : []));
    const tone = added + known ? (passed || undated || notice.length ? "" : "good") : "error";
    say(form, [[`Stored ${added.toLocaleString("en")} ${noun}.`, ...counts].join(" "), ...notice, ...problems], tone);
  } catch (error) {
    say(form, [error.message], "error");
  }
  button.disabled = button.classList.toggle("busy", false);
}

for (const form of document.querySelectorAll("[data-upload]")) {
  form.addEventListener("change", () => {
    if (form.dataset.preview && form.querySelector("[type=file]").value) previewed = preview(form);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    store(form);
  });
}
