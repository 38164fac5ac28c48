// Sorts, filters and paginates a page's tables, and exports them as CSV.
(() => {
  const PAGE_SIZE = 200;
  const MAX_OTHER_FILES = 12;
  const STATUS_ORDER = "Open InProgress Pending Proposed Resolved Done Accepted".split(" ");
  const collator = new Intl.Collator(document.documentElement.lang || "en", { numeric: true });
  const filter = contextTreeFilter(update);
  const { textOf } = filter;
  const valueOf = (cell) => cell.querySelector("[role=img]")?.dataset.value ?? textOf(cell);

  function csvCell(text) {
    // A spreadsheet would evaluate a cell that begins like a formula.
    return `"${(/^[=+\-@＝＋－＠]/.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;
  }

  function download(name, lines) {
    // Excel needs the byte order mark to recognise UTF-8.
    const text = `\ufeff${lines.map((cells) => cells.map(csvCell).join(",")).join("\r\n")}\r\n`;
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([text], { type: "text/csv;charset=utf-8" }));
    link.download = `${name}.csv`;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 10000);
  }

  // `sort` is a column's key, with a leading "-" for descending order. Empty values always come last.
  function sorted(rows, headers, sort) {
    const key = sort.replace(/^-/, "");
    const column = headers.findIndex((header) => header.dataset.key === key);
    const sign = sort[0] === "-" ? -1 : 1;
    for (const header of headers) header.removeAttribute("aria-sort");
    if (column < 0) return rows;
    headers[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const value = ({ dataset, cells }) => {
      if (key === "status") return `${STATUS_ORDER.indexOf(dataset.status) + 1 || 9} ${dataset.status}`;
      // The prefix "Q" sorts unrecognised priorities after P0 to P9.
      if (key === "priority") return dataset.rank ?? dataset.priority?.replace(/^(?!P\d$)/, "Q") ?? "";
      return cells[column].querySelector("[data-value]")?.dataset.value ?? textOf(cells[column]);
    };
    return rows
      .map((row) => [value(row), row])
      .sort(([a], [b]) => !a - !b || sign * collator.compare(a, b))
      .map(([, row]) => row);
  }

  // Adds the sort buttons and the "Show more" button, and returns the state of the table.
  function setUpTable(table) {
    const headers = [...table.tHead.rows[0].cells];
    for (const header of headers) {
      const button = document.createElement("button");
      button.append(...header.childNodes);
      button.onclick = () => filter.change("sort", `${filter.get("sort") === header.dataset.key ? "-" : ""}${header.dataset.key}`);
      header.append(button);
    }
    const more = Object.assign(document.createElement("button"), { className: "ct-show-more", textContent: table.dataset.more });
    more.onclick = () => filter.change("rows", table.tBodies[0].rows.length + 5 * PAGE_SIZE);
    table.parentElement.after(more);
    table.dataset.ready = "";
    return { table, headers, more, all: [...table.tBodies[0].rows], day: table.dataset.shows };
  }

  const target = document.getElementById(location.hash.slice(1))?.closest("tr");
  const tables = [...document.querySelectorAll(".ct-table[data-more]:not([data-ready])")].map(setUpTable);

  // This holds the rows fetched from the numbered Code pages, keyed by id.
  const detailedRows = new Map();

  // A report on a period shows the day that matched, although the item may have been closed or changed again since.
  function showMatchedDays(rows, headers) {
    headers.forEach(({ dataset: { day: name } }, column) => {
      if (!name) return;
      const isFiltered = filter.hasPeriod() || filter.get(name) || filter.get("date") === (name === "changed" ? "reopened" : name);
      const daysOf = filter.matchedDays(name);
      for (const row of rows) {
        const cell = row.cells[column];
        cell.ownDay ??= cell.textContent;
        const day = (isFiltered && daysOf(row).at(-1)) || cell.ownDay;
        if (cell.textContent !== day) cell.textContent = day;
      }
    });
  }

  // Returns the lines of the CSV file: the table's columns, then each custom field that is filtered by or that a row has.
  function csvLines({ headers, shown }) {
    const fields = filter.fields.filter(([key, , valuesOf]) => filter.get(key) || shown.some((row) => valuesOf(row).length));
    const cellsOf = (row) => [...[...row.cells].map(valueOf), ...fields.map(([, , valuesOf]) => valuesOf(row).join(", "))];
    return [[...headers.map(textOf), ...fields.map(([, name]) => name)], ...shown.map(cellsOf)];
  }

  function update(limit = Number(filter.get("rows")) || PAGE_SIZE) {
    const matches = filter.matcher();
    const sort = filter.get("sort") ?? "";
    // Only one date column is visible: the one that the user sorts or filters by.
    const requestedDates = [sort.replace(/^-/, ""), filter.get("date"), ...["opened", "closed"].filter(filter.get), (filter.hasPeriod() || filter.get("date")) && "changed"];
    for (const each of tables) {
      const { table, headers } = each;
      const matching = each.all.filter((row) => matches((filter.get("in") && detailedRows.get(row.id)) || row));
      showMatchedDays(matching, headers);
      each.shown = sorted(matching, headers, sort);
      const body = document.createElement("tbody");
      for (const row of each.shown.slice(0, Math.max(limit, each.shown.indexOf(target) + 20))) body.append(row);
      table.tBodies[0].replaceWith(body);
      each.more.hidden = each.shown.length === body.rows.length;
      if (each.day) table.dataset.shows = requestedDates.find((name) => headers.some((header) => name && header.dataset.day === name)) ?? each.day;
      const section = table.closest("[data-section]")?.dataset.section;
      for (const count of document.querySelectorAll(`[data-rows="${section}"]`)) count.textContent = each.shown.length;
    }
    filter.showCounts(tables.flatMap((each) => each.shown).length, tables.flatMap((each) => each.all));
    findOnOtherPages();
    fetchDetailedRows();
  }

  // The Code index has only file names. The numbered pages are large, so they are fetched only to search all text.
  function fetchDetailedRows() {
    const notice = document.getElementById("unsearched");
    if (!notice) return;
    const searchesAllText = filter.get("in") && filter.get("q");
    for (const link of searchesAllText ? notice.children : []) {
      link.fetched ??= contextTreeFetch(link.href).then((page) => {
        for (const row of page?.querySelectorAll(".ct-table tbody tr") ?? []) detailedRows.set(row.id, row);
        link.fetchFailed = !page;
        if (notice.isConnected) update();
      });
      link.search = new URLSearchParams({ q: filter.get("q") });
      link.hidden = !link.fetchFailed;
    }
    notice.hidden = !searchesAllText || !notice.querySelector("a:not([hidden])");
  }

  // On a numbered Code page, lists the matching files of the other pages, which it finds in the Code index.
  async function findOnOtherPages() {
    const notice = document.getElementById("other-parts");
    if (!notice) return;
    const [[link, allTextLink], list] = [notice.querySelectorAll("p a"), notice.querySelector("ul")];
    link.search = filter.get("q") ? new URLSearchParams({ q: filter.get("q") }) : "";
    allTextLink.search = `${link.search}${link.search && "&"}in=text`;
    const index = filter.get("q") && (await (notice.index ??= contextTreeFetch(link.href.split("?")[0])));
    const idsOnPage = new Set(tables[0].all.map((row) => row.id));
    const rows = index && filter.get("q") ? [...index.querySelectorAll(".ct-table tbody tr")] : [];
    const found = rows.filter(filter.matcher()).filter((row) => !idsOnPage.has(row.id));
    const entries = found.slice(0, MAX_OTHER_FILES).map((row) => row.querySelector("a").cloneNode(true));
    if (found.length > MAX_OTHER_FILES) entries.push(Object.assign(link.cloneNode(), { textContent: list.dataset.more.replace("{n}", found.length - MAX_OTHER_FILES) }));
    list.replaceChildren();
    for (const entry of entries) list.appendChild(document.createElement("li")).append(entry);
  }

  update();
  addEventListener("beforeprint", () => tables[0]?.table.isConnected && update(Infinity));
  const csv = filter.form?.querySelector("[name=csv]");
  if (csv) csv.onclick = () => download(filter.form.dataset.name, csvLines(tables[0]));

  // After Back, the browser may restore the scroll position before the extra rows exist, so it is saved and restored here.
  const scrollKey = () => `context-tree ${location.pathname}${location.search}`;
  for (const { table } of tables) table.addEventListener("click", () => filter.get("rows") && sessionStorage.setItem(scrollKey(), scrollY));
  if (target) target.scrollIntoView();
  else if (filter.get("rows") && sessionStorage.getItem(scrollKey())) scrollTo(0, sessionStorage.getItem(scrollKey()));
})();
