// Highlights the target of a link, updates ages to today, fixes links under file://, and prepares the page for printing.
// Under Material's instant navigation, this script runs again on each page, in the same window.
(() => {
  const highlightTarget = () => {
    document.querySelector(".ct-marked")?.classList.remove("ct-marked");
    // A class is needed because :target does not follow history.pushState.
    document.getElementById(location.hash.slice(1))?.classList.add("ct-marked");
  };
  highlightTarget();

  for (const time of document.querySelectorAll("time[data-age]")) {
    const days = Math.max(0, Math.floor((Date.now() - new Date(`${time.dateTime}T00:00`)) / 864e5));
    time.textContent = time.dataset.age.split("|").at(days === 1 ? 0 : -1).replace("{n}", days);
  }

  // Without a server, a link to a folder shows a file listing instead of the folder's index.html.
  const addIndexHtml = (link) => {
    if (link?.protocol === "file:" && link.pathname.endsWith("/")) link.pathname += "index.html";
  };
  if (location.protocol === "file:") {
    document.querySelectorAll("a[href]").forEach(addIndexHtml);
    // Some table rows are added later, so links are also fixed when they are used.
    for (const type of ["click", "pointerdown"]) addEventListener(type, ({ target }) => addIndexHtml(target.closest?.("a")), true);
  }

  if (window.contextTreePage) return;
  window.contextTreePage = true;
  addEventListener("hashchange", highlightTarget);
  addEventListener("click", () => setTimeout(highlightTarget, 50));

  // The paper's width is not known here, so this measures each table and text diagram, and site.css scales it to fit.
  // Above a maximum width, the result would be too small to read, so its lines wrap instead.
  function fitToPaper() {
    const wide = [...document.querySelectorAll(".ct-scroll > table, .ct-diagram > pre")];
    for (const each of wide) each.classList.add("ct-measured");
    const widths = wide.map((each) => each.offsetWidth);
    wide.forEach((each, at) => {
      const limit = each.matches("pre") ? 2400 : 1500;
      each.classList.remove("ct-measured");
      each.classList.toggle("ct-whole", widths[at] <= limit);
      each.style.setProperty("--ct-width", Math.min(widths[at], limit) * 1.02 || 1);
    });
  }
  let collapsed = [];
  addEventListener("beforeprint", () => {
    collapsed = [...document.querySelectorAll(".ct details:not([open])")];
    for (const details of collapsed) details.open = true;
    fitToPaper();
  });
  addEventListener("afterprint", () => collapsed.forEach((details) => (details.open = false)));
})();
