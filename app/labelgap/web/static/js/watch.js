// The drug page's watch button.
import { ask, post, refresh } from "./server.js";
import { tell } from "./toast.js";

async function start(drug) {
  const { request } = await post("/api/watch", { drug });
  return `Changes to ${drug} ${request.offline ? "in stored documents" : "in every source"} will come to the inbox.`;
}

async function stop(drug) {
  await ask(`/api/watch/${encodeURIComponent(drug)}`, { method: "DELETE" });
  return `${drug} is no longer watched. Its entries stay in the inbox.`;
}

async function toggle({ drug, watched }) {
  const message = await (watched === "true" ? stop(drug) : start(drug));
  await refresh();
  tell(message);
}

document.addEventListener("click", ({ target }) => {
  if (target.id === "watch") toggle(target.dataset).catch((error) => tell(error.message, { error: true }));
});
