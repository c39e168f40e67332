// Keeps the inbox up to date while the server checks the watched drugs.
import { refresh } from "./server.js";

const SECONDS = 1.5;

async function follow() {
  if (!document.querySelector("[data-checking]")) return;
  await new Promise((resolve) => setTimeout(resolve, SECONDS * 1000));
  const answered = await refresh().then(() => true, () => false);
  document.getElementById("no-answer").hidden = answered;
  follow();
}

follow();
