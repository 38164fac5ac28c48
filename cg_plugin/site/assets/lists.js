// Filters the lists on the Health and Changes pages. Changes is paginated, so the other pages that a filter covers are loaded.
(() => {
  const filter = contextTreeFilter(update);
  const [days, notice] = ["days", "other-parts"].map((id) => document.getElementById(id));
  const sectionsOf = (page) => page && [...page.querySelectorAll("[data-section]")];
  const ownSections = sectionsOf(document);
  const pageLinks = [...(notice?.children ?? [])];
  // Each update gets the next number, so that a slow one can tell that it has been superseded.
  let latestUpdate = 0;

  // Resolves to the sections of another Changes page, or to null. They come in a script, which loads from file:// too.
  function loadSections(link) {
    const script = Object.assign(document.createElement("script"), { src: link.dataset.script });
    return new Promise((resolve) => {
      script.onerror = () => resolve(null);
      script.onload = () => {
        const page = script.html && new DOMParser().parseFromString(script.html, "text/html");
        // Its links are relative to the mount, and the script is in the mount's assets/context-tree/.
        const mount = new URL("../../", script.src);
        for (const each of page?.querySelectorAll("a[href]") ?? []) each.href = new URL(each.getAttribute("href"), mount);
        resolve(sectionsOf(page) ?? null);
      };
      document.head.append(script);
    }).finally(() => script.remove());
  }

  async function update() {
    const thisUpdate = ++latestUpdate;
    const wanted = pageLinks.filter((link) => link.ariaCurrent || (filter.isActive() && filter.inPeriod(link.dataset.from, link.dataset.to)));
    const found = await Promise.all(wanted.map((link) => (link.ariaCurrent ? ownSections : (link.sections ??= loadSections(link)))));
    if (thisUpdate !== latestUpdate) return;
    const sections = notice ? found.flatMap((each) => each ?? []) : ownSections;
    if (notice) {
      days.replaceChildren(...sections);
      // The notice links to the pages that were needed but could not be loaded.
      for (const link of pageLinks) {
        link.hidden = found[wanted.indexOf(link)] !== null;
        link.search = location.search;
      }
      notice.hidden = pageLinks.every((link) => link.hidden);
      document.getElementById("pages").hidden = filter.isActive();
    }
    const rows = sections.flatMap((section) => [...section.querySelectorAll(":scope > ul > li")]);
    const matches = filter.matcher();
    for (const row of rows) row.hidden = !matches(row);
    for (const section of sections) {
      const [shown, all] = [":not([hidden])", ""].map((which) => section.querySelectorAll(`:scope > ul > li${which}`).length);
      section.hidden = !shown;
      section.querySelector("[data-shown]")?.replaceChildren(shown < all ? `${shown} / ` : "");
    }
    filter.showCounts(rows.filter((row) => !row.hidden).length, rows, !notice || notice.hidden);
    // Without a filter the count is hidden, because it would cover only this page.
    if (notice) filter.form.querySelector("output").hidden = !filter.isActive();
    if (filter.isActive() && location.hash) document.getElementById(location.hash.slice(1))?.scrollIntoView();
  }
  update();
})();
