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
  let state;

  // Returns a test for each word of the text filter. If the text is a line from a stack trace, only its path is used.
  function wordTests(query) {
    const text = query.normalize("NFC").toLowerCase();
    const fileBeforeLine = text.match(/([^\s"'`]+\.[a-z]\w*)(?:\?[^\s:]*)?(?::(?:line )?\d|\(\d|"?, line \d)/)?.[1];
    // Keep only what follows an unclosed bracket, as in `at Hold.reserve(Hold.java:12)`.
    const tracePath = fileBeforeLine?.replace(/^.*(?:\((?![^(]*\))|\[(?![^[]*\]))/, "");
    return (tracePath ? [tracePath] : text.split(/\s+/).filter(Boolean)).map((word) => {
      const path = word
        .replace(/\\+/g, "/")
        .replace(/^["'`]|["'`]?[,.]?$/g, "")
        .replace(/(\.[a-z]\w*)[:：#(][^/]*$/, "$1")
        .replace(/^(file:\/\/|(\.\.?\/)+)/, "");
      const isSameFile = (file) => `/${path}`.endsWith(`/${textOf(file).toLowerCase()}`);
      return (row) => {
        row.searchText ??= [...[...(row.cells ?? [row])].map(textOf), row.dataset.rule, ...Object.values(fieldsOf(row)).flat()].join(" ").toLowerCase();
        if (row.searchText.includes(word) || (path && row.searchText.includes(path))) return true;
        return path.includes("/") && [...row.querySelectorAll(".ct-file")].some(isSameFile);
      };
    });
  }

  const fieldsOf = (row) => (row.fields ??= JSON.parse(row.dataset.fields ?? "{}"));
  const daysOf = (row) => (row.days ??= (row.dataset.days?.split(" ") ?? []).map((each) => each.split(":")));
  // "~" sorts after any character of a date, so `to=2026-03` includes the whole month.
  const inPeriod = (first, last = first) => last >= (state.get("from") ?? "") && first <= `${state.get("to") ?? ""}~`;
  const changedInPeriod = (changeType) => (row) => daysOf(row).some(([name, day]) => (!changeType || name === changeType) && inPeriod(day));
  const hasPeriod = () => state.has("from") || state.has("to");

  // Returns the test or tests for one query parameter. An unknown parameter gives an empty list.
  function testsOf(name, value) {
    if (name === "q") return wordTests(value);
    if (name === "module") {
      const [first, last] = (option(name, value)?.dataset.nodes ?? "-1 -1").split(" ").map(Number);
      return (row) => row.dataset.node >= first && row.dataset.node <= last;
    }
    if (name === "imported") return (row) => (value === "no") !== "imported" in row.dataset;
    if (name === "opened" || name === "closed") return (row) => daysOf(row).some(([changeType, day]) => changeType === name && day.startsWith(value));
    // An option such as "active" stands for the several values in its data-any attribute.
    const expand = (word) => option(name, word)?.dataset.any?.split(",") ?? word.trim();
    const wanted = [value, ...value.split(",").flatMap(expand)].filter(Boolean).map((each) => each.toLowerCase());
    // A text input has data-within, and matches any part of a value. A drop-down list matches the whole value.
    const isWanted = (each) => wanted.some((word) => (control(name)?.matches("[data-within]") ? each?.toLowerCase().includes(word) : each?.toLowerCase() === word));
    if (customFields.includes(name)) return (row) => Object.hasOwn(fieldsOf(row), name) && fieldsOf(row)[name].some(isWanted);
    if (["status", "proof", "rule", "severity", "fixable"].includes(name)) return (row) => isWanted(row.dataset[name]);
    return name === "priority" ? (row) => isWanted(row.dataset.priority) || isWanted(row.dataset.rank) : [];
  }

  // Returns a function that tells whether a row passes all the filters.
  function matcher(changeType = state.get("date")) {
    const tests = form ? [...state].flatMap(([name, value]) => testsOf(name, value)) : [];
    if (form && (changeType || hasPeriod())) tests.push(changedInPeriod(changeType));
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

  // Shows how many rows match. For a date range, it also shows how many were opened, closed and reopened.
  function showCounts(shown, all) {
    if (!form) return;
    const notes = ["opened", "closed"].filter((name) => state.has(name)).map((name) => `${form.querySelector(`[value=${name}]`)?.text ?? name} ${state.get(name)}`);
    // Name the parameters that this page cannot filter by. `h` belongs to Material, and `utm_*` to link tracking.
    const unused = [...state].filter(([name, value]) => !/^(sort|rows|h|utm_.*)$/.test(name) && !control(name) && ![testsOf(name, value)].flat().length);
    if (unused.length) notes.push(form.dataset.unused.replace("{names}", () => unused.map(([name]) => name).join(", ")));
    for (const each of controls) each.closest("label").classList.toggle("ct-set", each.value !== "");
    form.querySelector("output").textContent = [form.dataset.count.replace("{shown}", shown).replace("{all}", all.length), ...notes].join(" · ");
    const countButtons = form.querySelector(".ct-turns");
    countButtons.hidden = !hasPeriod();
    if (!hasPeriod()) return;
    form.querySelectorAll("option[data-count]").forEach(({ value, dataset }, at) => {
      const button = countButtons.children[at] ?? countButtons.appendChild(Object.assign(document.createElement("button"), { type: "button" }));
      button.textContent = dataset.count.replace("{n}", all.filter(matcher(value)).length);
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
    state = new URLSearchParams([...new URLSearchParams(lastQuery)].filter(([, value]) => value).map(([name, value]) => [name.toLowerCase(), value]));
    for (const each of controls) {
      const value = state.get(each.name) ?? "";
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
    form.hidden = false;
  }
  return { form, get: (name) => state.get(name), isActive: () => state.size > 0, matcher, inPeriod, change, showCounts, textOf };
};

// Fetches and parses another page, and makes its links absolute. Returns null on failure, and always under file://.
window.contextTreeFetch = async (url) => {
  const response = location.protocol === "file:" ? null : await fetch(url).catch(() => null);
  if (!response?.ok) return null;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const link of page.querySelectorAll("a[href]")) link.href = new URL(link.getAttribute("href"), response.url);
  return page;
};
