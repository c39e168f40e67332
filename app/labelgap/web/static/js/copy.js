// The buttons that copy a call.
import { tell } from "./toast.js";

document.addEventListener("click", async ({ target }) => {
  const call = target.closest("[data-copy]")?.previousElementSibling;
  if (!call) return;
  try {
    await navigator.clipboard.writeText(call.textContent);
    tell("Copied.");
  } catch {
    // Browsers offer the clipboard only on HTTPS and localhost.
    getSelection().selectAllChildren(call);
    tell("The call is selected. Copy it with your keyboard.");
  }
});
