// The drug page's filters apply as they change, and stay in the address.
import { refresh } from "./server.js";
import { complain } from "./toast.js";

const form = document.getElementById("filters");

function apply(event) {
  event.preventDefault();
  const isDefault = (name, value) => !value || form.elements[name].selectedIndex === 0;
  const query = new URLSearchParams([...new FormData(form)].filter((pair) => !isDefault(...pair)));
  history.replaceState(null, "", query.size ? `?${query}` : location.pathname);
  refresh().catch(complain);
}

form?.addEventListener("input", apply);
form?.addEventListener("submit", apply);
