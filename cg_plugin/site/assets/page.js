// Marks where a link lands, unfolds evidence for print, and keeps ages current.
// Under Material's instant navigation this runs again on each page, in the same window.
(() => {
  const mark = () => {
    document.querySelector(".ct-marked")?.classList.remove("ct-marked");
    // :target does not follow history.pushState.
    document.getElementById(location.hash.slice(1))?.classList.add("ct-marked");
  };
  mark();

  for (const time of document.querySelectorAll("time[data-age]")) {
    const days = Math.max(0, Math.floor((Date.now() - new Date(`${time.dateTime}T00:00`)) / 864e5));
    time.textContent = time.dataset.age.split("|").at(days === 1 ? 0 : -1).replace("{n}", days);
  }

  if (window.contextTreePage) return;
  window.contextTreePage = true;
  addEventListener("hashchange", mark);
  addEventListener("click", () => setTimeout(mark, 50));
  let folded = [];
  addEventListener("beforeprint", () => {
    folded = [...document.querySelectorAll(".ct details:not([open])")];
    for (const details of folded) details.open = true;
  });
  addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)));
})();
