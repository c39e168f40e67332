// The drug page's watch button.
import { ask, post, refresh } from "./server.js";
import { tell } from "./toast.js";

async function toggle({ drug, watched }) {
  if (watched === "true") await ask(`/api/watch/${encodeURIComponent(drug)}`, { method: "DELETE" });
  else await post("/api/watch", { drug });
  await refresh();
  tell(watched === "true" ? `${drug} is no longer watched.` : `Changes to ${drug} will come to the inbox.`);
}

document.addEventListener("click", ({ target }) => {
  if (target.id === "watch") toggle(target.dataset).catch((error) => tell(error.message, { error: true }));
});
