// Manages a page's filters, which are stored in the URL's query and shown in the form of parts/tables.html. It calls `onChange`
// whenever they change. Filters test the data attributes that `Site._row_attributes` gives each row.
window.contextTreeFilter = (onChange) => {
  const form = document.querySelector(".ct-filters");
  const heading = document.getElementById("ct-top");
  const customFields = form?.dataset.own.split("|") ?? [];
  const controls = [...(form?.querySelectorAll("input, select") ?? [])];
  const control = (name) => controls.find((each) => each.name === name);
  const option = (name, value) => [...(control(name)?.options ?? [])].find((each) => each.value === value);
  const textOf = (element) => element.textContent.replace(/\s+/g, " ").trim();
  // Removes the same differences of case, accents and width as `fold` in cg_plugin/search/analysis.py.
  const fold = (text) =>
    text.normalize("NFKD").toLowerCase().toUpperCase().toLowerCase().replace(/[\u0300-\u036f\u200b-\u200d]/g, "").replaceAll("ς", "σ").normalize("NFC");
  // The attributes that the rows have, which are looked up before tables.js removes most rows from the page.
  const rowAttributes = ["status", "priority", "proof", "release", "imported", "days"].filter((name) => document.querySelector(`.ct [data-${name}]`));
  const modules = [...(control("module")?.options ?? [])].slice(1).map((each) => [textOf(each), ...each.dataset.nodes.split(" ").map(Number)]);
  const modulesOf = (row) => modules.filter(([, first, last]) => row.dataset.node >= first && row.dataset.node <= last).map(([title]) => title);
  const DATE_FILTERS = ["from", "to", "opened", "closed"];
  let state;

  // Returns whether this page can filter by a query parameter.
  function hasFilter(name) {
    if (control(name) || ["from", "to"].includes(name)) return Boolean(control(name)) || rowAttributes.includes("days");
    if (["date", "opened", "closed"].includes(name)) return Boolean(control("date")) || ["status", "days"].every((each) => rowAttributes.includes(each));
    return name !== "days" && rowAttributes.includes(name);
  }

  // Returns the first and the last day of a year, a month or a day that is written year first, or else null.
  function daysIn(text) {
    const found = text.normalize("NFKC").trim().match(/^(\d{4})(?:(\d\d)(\d\d)|年|(?:[-/.年] ?(\d\d?)(?:月|[-/.月] ?(\d\d?)(?:日|[T ].*)?)?)?)$/);
    if (!found) return null;
    const [year, month, day] = [found[1], found[2] ?? found[4], found[3] ?? found[5]];
    const monthLength = new Date(Date.UTC(year, month ?? 12, 0)).getUTCDate();
    if (month < 1 || month > 12 || day < 1 || day > monthLength) return null;
    const iso = (...parts) => [year, ...parts.map((each) => `${each}`.padStart(2, "0"))].join("-");
    return [iso(month ?? 1, day ?? 1), iso(month ?? 12, day ?? monthLength)];
  }
  const rangeOf = (name) => (state.has(name) && hasFilter(name) ? daysIn(state.get(name)) : null);
  const period = () => [rangeOf("from")?.[0] ?? "", rangeOf("to")?.[1] ?? "9999"];

  // Returns a test for each word of the text filter. If the text is a line from a stack trace, only its path is used.
  function wordTests(query) {
    const text = fold(query);
    const fileBeforeLine = text.match(/([^\s"'`]+\.[a-z]\w*)(?:\?[^\s:]*)?(?::(?:line )?\d|\(\d|"?, line \d)/)?.[1];
    // Keep only what follows an unclosed bracket, as in `at Hold.reserve(Hold.java:12)`.
    const tracePath = fileBeforeLine?.replace(/^.*(?:\((?![^(]*\))|\[(?![^[]*\]))/, "");
    return (tracePath ? [tracePath] : text.split(/\s+/).filter(Boolean)).map((word) => {
      const path = word
        .replace(/\\+/g, "/")
        .replace(/^["'`]|["'`]?[,.]?$/g, "")
        .replace(/(\.[a-z]\w*)[:#(][^/]*$/, "$1")
        .replace(/^(file:\/\/|(\.\.?\/)+)/, "");
      const isSameFile = (file) => `/${path}`.endsWith(`/${fold(textOf(file))}`);
      // As in the search, the zeros that pad an id do not count.
      const id = word.match(/^([bti])-?0*(\d+)(\/a\d+)?$/);
      const sameId = id && new RegExp(`(?<![a-z0-9])${id[1]}-?0*${id[2]}${id[3] ?? ""}(?!\\d)`);
      return (row) => {
        row.searchText ??= fold([...[...(row.cells ?? [row])].map(textOf), row.dataset.rule, ...modulesOf(row), ...Object.values(fieldsOf(row)).flat()].join(" "));
        if (sameId?.test(row.searchText)) return true;
        if (row.searchText.includes(word) || (path && row.searchText.includes(path))) return true;
        return path.includes("/") && [...row.querySelectorAll(".ct-file")].some(isSameFile);
      };
    });
  }

  const fieldsOf = (row) => (row.fields ??= JSON.parse(row.dataset.fields ?? "{}"));
  const daysOf = (row) => (row.days ??= (row.dataset.days?.split(" ") ?? []).map((each) => each.split(":")));
  const hasPeriod = () => Boolean(rangeOf("from") ?? rangeOf("to"));
  const chosenType = () => (hasFilter("date") ? state.get("date") : null);
  // Returns a function that gives the days of a row's events in a range, oldest first. Without a type, all events count.
  const daysOfEvents = (changeType, [first, last] = period()) => (row) =>
    daysOf(row).filter(([name, day]) => (!changeType || name === changeType) && day >= first && day <= last).map(([, day]) => day);
  const hasEvent = (...which) => {
    const days = daysOfEvents(...which);
    return (row) => days(row).length > 0;
  };
  const inPeriod = (first, last) => [period(), rangeOf("opened"), rangeOf("closed")].every((range) => !range || (last >= range[0] && first <= range[1]));

  // Returns a function that gives the days that the filters matched in a row, for the date column `name`.
  function matchedDays(name) {
    if (name !== "changed") return daysOfEvents(name, rangeOf(name) ?? period());
    return daysOfEvents(chosenType() === "reopened" ? "reopened" : null);
  }

  // Returns the test or tests for one query parameter. An unknown parameter gives an empty list.
  function testsOf(name, value) {
    if (!hasFilter(name)) return [];
    if (name === "q") return wordTests(value);
    if (name === "module") {
      const names = option(name, value)?.dataset.nodes ? [value] : value.split(",");
      const ranges = names.map((each) => (option(name, each)?.dataset.nodes ?? "-1 -1").split(" ").map(Number));
      return (row) => ranges.some(([first, last]) => row.dataset.node >= first && row.dataset.node <= last);
    }
    if (name === "imported") return (row) => (value === "no") !== "imported" in row.dataset;
    if (name === "opened" || name === "closed") return rangeOf(name) ? hasEvent(name, rangeOf(name)) : [];
    // An option such as "active" stands for the several values in its data-any attribute.
    const expand = (word) => option(name, word)?.dataset.any?.split(",") ?? word.trim();
    const wanted = [value, ...value.split(",").flatMap(expand)].filter(Boolean).map((each) => each.toLowerCase());
    // A text input has data-within, and matches any part of a value. A drop-down list matches the whole value.
    const isWanted = (each) => wanted.some((word) => (control(name)?.matches("[data-within]") ? fold(each ?? "").includes(fold(word)) : each?.toLowerCase() === word));
    if (customFields.includes(name)) return (row) => Object.hasOwn(fieldsOf(row), name) && fieldsOf(row)[name].some(isWanted);
    if (["status", "proof", "release", "rule", "severity", "fixable"].includes(name)) return (row) => isWanted(row.dataset[name]);
    return name === "priority" ? (row) => isWanted(row.dataset.priority) || isWanted(row.dataset.rank) : [];
  }

  // Returns a function that tells whether a row passes all the filters.
  function matcher(changeType = chosenType()) {
    const tests = form ? [...state].flatMap(([name, value]) => testsOf(name, value)) : [];
    if (form && (changeType || hasPeriod())) tests.push(hasEvent(changeType));
    return (row) => tests.every((test) => test(row));
  }

  function change(name, value) {
    if (value) state.set(name, value);
    else state.delete(name);
    if (name !== "rows") state.delete("rows");
    history.replaceState(history.state, "", location.pathname + (`${state}` && `?${state}`) + (location.hash.startsWith("#q=") ? location.hash : ""));
    lastQuery = location.search;
    onChange();
  }

  // Fills in a label's values. In `singular|plural`, the first value selects the form.
  const fill = (label, values) => label.split("|").at(Object.values(values)[0] === 1 ? 0 : -1).replace(/\{(\w+)\}/g, (_, name) => values[name]);

  // Returns the notes that name the period, and explain each filter that is ignored or that no row can pass.
  function notesOn(shown, all) {
    const notes = ["opened", "closed"].filter(rangeOf).map((name) => `${option("date", name)?.text ?? name} ${state.get(name)}`);
    const [first, last] = period();
    if (rangeOf("from") && rangeOf("to")) notes.push(first > last ? form.dataset.backwards : `${first} – ${last}`);
    else if (hasPeriod()) notes.push(first ? fill(form.dataset.from, { day: first }) : fill(form.dataset.to, { day: last }));
    // `h` belongs to Material, and `utm_*` to link tracking.
    const unused = [...state.keys()].filter((name) => !/^(sort|rows|h|utm_.*)$/.test(name) && !hasFilter(name));
    if (unused.length) notes.push(fill(form.dataset.unused, { names: unused.join(", ") }));
    for (const [name, value] of [...state].filter(([name]) => hasFilter(name) && name !== "q")) {
      const filter = `${name}=${value}`;
      const tests = name === "date" ? [hasEvent(value, ["", "9999"])] : [testsOf(name, value)].flat();
      if (DATE_FILTERS.includes(name)) {
        if (!rangeOf(name)) notes.push(fill(form.dataset.invalid, { filter }));
      } else if (!shown && all.length && !all.some((row) => tests.every((test) => test(row)))) notes.push(fill(form.dataset.unmatched, { filter }));
    }
    return notes;
  }

  // Shows how many rows match. For a date range, it also shows how many items were opened, closed and reopened. A count is
  // left out unless `isComplete` says that `all` has every row that could match.
  function showCounts(shown, all, isComplete = true) {
    if (!form) return;
    for (const each of controls) each.closest("label").classList.toggle("ct-set", each.value !== "");
    form.querySelector("output").textContent = [...(isComplete ? [fill(form.dataset.count, { shown, all: all.length })] : []), ...notesOn(shown, isComplete ? all : [])].join(" · ");
    const countButtons = form.querySelector(".ct-turns");
    countButtons.hidden = !hasPeriod() || !isComplete;
    if (countButtons.hidden) return;
    form.querySelectorAll("option[data-count]").forEach(({ value, dataset }, at) => {
      const button = countButtons.children[at] ?? countButtons.appendChild(Object.assign(document.createElement("button"), { type: "button" }));
      // A row of a table is an item. A row of Changes is an event, and names its item.
      const rows = all.filter(matcher(value));
      const [items, events] = [new Set(rows.map((row) => row.dataset.item ?? row)).size, rows.flatMap(daysOfEvents(value)).length];
      const labels = control("date").dataset;
      button.textContent = fill(dataset.count, { items: fill(labels.items, { n: items }) }) + (events > items ? ` ${fill(labels.times, { n: events })}` : "");
      button.ariaPressed = state.get("date") === value;
      button.onclick = () => {
        control("date").value = state.get("date") === value ? "" : value;
        change("date", control("date").value);
      };
    });
  }

  let lastQuery;
  function readUrl() {
    lastQuery = location.search;
    state = new URLSearchParams();
    for (const [written, value] of [...new URLSearchParams(lastQuery)].filter(([, value]) => value)) {
      const name = written.toLowerCase();
      // A repeated filter means the same as a list of its values. Where a list has no meaning, the last value counts.
      const isList = state.has(name) && ![...DATE_FILTERS, "date", "imported", "sort", "rows", "in"].includes(name);
      state.set(name, isList ? `${state.get(name)}${name === "q" ? " " : ","}${value}` : value);
    }
    for (const each of controls) {
      const value = (each.type === "date" ? rangeOf(each.name)?.[each.name === "to" ? 1 : 0] : state.get(each.name)) ?? "";
      each.value = value;
      if (each.value !== value) each.add?.(new Option(value, value, false, true));
      if (value) each.closest("details")?.setAttribute("open", "");
    }
  }

  readUrl();
  // Material's instant navigation ignores a link that differs from this page only in its query, so leave such links to the
  // browser.
  const changesOnlyQuery = (link) => link?.pathname === location.pathname && link.search !== location.search;
  addEventListener("click", (event) => {
    if (changesOnlyQuery(event.target.closest?.("a[href]"))) event.stopPropagation();
  }, true);
  const path = location.pathname;
  addEventListener("popstate", () => {
    // Under instant navigation, this listener outlives its page.
    if (!heading.isConnected || location.pathname !== path || location.search === lastQuery) return;
    readUrl();
    onChange();
  });
  if (form) {
    form.oninput = ({ target }) => change(target.name, target.value);
    form.onsubmit = (event) => event.preventDefault();
    form.onreset = () => {
      state = new URLSearchParams();
      change("q", "");
    };
    const unfold = form.querySelector(".ct-unfold");
    unfold.onclick = () => (unfold.ariaExpanded = unfold.ariaExpanded !== "true");
    form.hidden = false;
  }
  // The key, the name and a function that gives a row's values, for each custom field.
  const fields = customFields.filter(Boolean).map((key) => [key, control(key).closest("label").firstChild.data.trim(), (row) => (Object.hasOwn(fieldsOf(row), key) ? fieldsOf(row)[key] : [])]);
  return { form, fields, get: (name) => state.get(name), isActive: () => state.size > 0, matcher, hasPeriod, inPeriod, matchedDays, change, showCounts, textOf };
};

// Fetches and parses another page, and makes its links absolute. Returns null on failure, and always under file://.
window.contextTreeFetch = async (url) => {
  const response = location.protocol === "file:" ? null : await fetch(url).catch(() => null);
  if (!response?.ok) return null;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const link of page.querySelectorAll("a[href]")) link.href = new URL(link.getAttribute("href"), response.url);
  return page;
};
