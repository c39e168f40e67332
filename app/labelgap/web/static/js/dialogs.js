// Opening and closing dialogs and menus.

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu === except;
}

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-open]");
  if (opener) document.getElementById(opener.dataset.open).showModal();
  target.closest("[data-close]")?.closest("dialog").close();
  closeMenus(target.closest("a") ? null : target.closest(".menu"));
});

document.addEventListener("keydown", ({ key }) => key === "Escape" && closeMenus());
