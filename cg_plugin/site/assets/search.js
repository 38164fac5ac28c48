// The search box. The search itself is in the other search-*.js files, which are loaded on first use.
(() => {
  // Under Material's instant navigation, this script runs again on each page, in the same window.
  if (window.contextTreeSearch) return window.contextTreeSearch();
  const assets = new URL(".", document.currentScript.src);
  const PAGE_SIZE = 8;
  const LOAD_TIMEOUT = 20_000;
  const EVIDENCE_KEY = "context-tree-folds";
  let box, input, root, currentTree, engine, restoreFromUrl;

  const make = (tag, attributes = {}, ...children) => {
    const element = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
  };
  // Loads a script. An index file stores its data in the `value` property of its own <script> element.
  const loadScript = (src) =>
    new Promise((resolve, reject) => {
      const script = Object.assign(make("script"), { src, onerror: reject });
      script.onload = () => {
        script.remove();
        resolve(script.value);
      };
      setTimeout(reject, LOAD_TIMEOUT);
      document.documentElement.append(script);
    });
  const loadEngine = async () => {
    const missing = Object.entries({ openIndex: "index", createAnalyzer: "query", findFailingTests: "tests", rank: "rank", createEngine: "engine" }).filter(([part]) => !window.contextTreeSearchParts?.[part]);
    await Promise.all(missing.map(([, name]) => loadScript(new URL(`search-${name}.js`, assets))));
    return window.contextTreeSearchParts.createEngine(new URL("search/", assets), loadScript);
  };
  // `pieces` alternates between plain and matched text.
  const highlighted = (pieces) => pieces.map((piece, index) => (index % 2 ? make("mark", {}, piece) : piece));
  const langAttribute = (text) => ({ lang: /\p{Script=Han}/u.test(text) ? "zh" : "en" });
  const pageKey = ({ pathname, hash }) => pathname.replace(/index\.html$/, "") + hash;

  // A hit's URL names only the attempt. If the match is in collapsed evidence, the matched text is saved in localStorage under
  // that URL, so that the page can reveal it, even in a new tab. This function stores new matches and returns the old ones.
  function swapEvidenceMatches(matches) {
    try {
      const old = JSON.parse(localStorage.getItem(EVIDENCE_KEY)) ?? {};
      if (Object.keys(matches).length) localStorage.setItem(EVIDENCE_KEY, JSON.stringify(matches));
      else localStorage.removeItem(EVIDENCE_KEY);
      return old;
    } catch {
      return {};
    }
  }

  // Expands the evidence that a hit on this page matched, and highlights the matched text.
  function revealEvidence() {
    const { [pageKey(location)]: matchedText, ...others } = swapEvidenceMatches({});
    swapEvidenceMatches(others);
    if (matchedText === undefined) return;
    const all = [...(document.getElementById(location.hash.slice(1))?.querySelectorAll("details") ?? [])];
    const containing = all.filter((details) => details.textContent.replace(/\s+/g, " ").includes(matchedText));
    for (const details of containing.length ? containing : all) details.open = true;
    // The <wbr> tags in a path split its text into several nodes, in which the match would not be found.
    for (const { parentNode } of [...(containing[0]?.querySelectorAll("wbr:first-of-type") ?? [])]) {
      if (!matchedText || !parentNode.textContent.includes(matchedText)) continue;
      parentNode.querySelectorAll(":scope > wbr").forEach((each) => each.remove());
      parentNode.normalize();
    }
    const texts = containing.length && document.createTreeWalker(containing[0], NodeFilter.SHOW_TEXT);
    while (matchedText && texts && texts.nextNode()) {
      const at = texts.currentNode.data.indexOf(matchedText);
      if (at < 0) continue;
      const [range, mark] = [new Range(), make("mark")];
      range.setStart(texts.currentNode, at);
      range.setEnd(texts.currentNode, at + matchedText.length);
      range.surroundContents(mark);
      // Wait until the browser has scrolled to the attempt's anchor.
      return setTimeout(() => mark.scrollIntoView({ block: mark.getBoundingClientRect().bottom > innerHeight ? "center" : "nearest" }), 100);
    }
  }

  function buildBox(settings) {
    const labels = JSON.parse(settings.dataset.words);
    const select = (name) =>
      make("select", { name }, new Option(labels.all, ""), ...Object.entries(labels[name]).map(([value, text]) => new Option(text, value)));
    const [kind, status] = [select("kinds"), select("statuses")];
    const note = make("span", { role: "status" });
    const list = make("div", { role: "listbox", id: "ct-results", "aria-label": labels.search, hidden: "" });
    const more = make("button", { type: "button", hidden: "" }, labels.more);
    const tools = make("div", { class: "ct-search-tools" }, make("label", {}, `${labels.kind} `, kind), make("label", {}, `${labels.status} `, status), note);
    const panel = make("div", { class: "ct-search-panel", hidden: "" }, tools, list, more);
    input = make("input", {
      type: "search", role: "combobox", placeholder: `${labels.search}  /`, autocomplete: "off", spellcheck: "false",
      "aria-label": labels.search, "aria-controls": "ct-results", "aria-expanded": "false", "aria-keyshortcuts": "/",
    });
    box = make("div", { class: "ct-search", role: "search" }, input, panel);
    let shown = [], hits, pending, anchor = "", isTyping = false, active = 0;
    // Each search gets the next number, so that a slow one can tell that it has been superseded.
    let latestSearch = 0;

    const setOpen = (isOpen) => {
      panel.hidden = !isOpen;
      input.setAttribute("aria-expanded", isOpen);
    };
    const setActive = (index) => {
      active = Math.max(0, Math.min(index, list.children.length - 1));
      [...list.children].forEach((row, at) => row.setAttribute("aria-selected", at === active));
      if (list.children.length) input.setAttribute("aria-activedescendant", `ct-result-${active}`);
      else input.removeAttribute("aria-activedescendant");
      if (index) list.children[active]?.scrollIntoView({ block: "nearest" });
    };
    const hitUrl = ({ metadata, attempt }) => {
      const url = new URL(metadata.url + (attempt ? `#${attempt.toLowerCase()}` : ""), root);
      if (url.protocol === "file:" && url.pathname.endsWith("/")) url.pathname += "index.html";
      return url;
    };
    const renderHit = (hit, at) => {
      const { metadata, attempt, title, excerpt, conclusion } = hit;
      const facts = make("small", {}, [labels.kinds[metadata.kind], metadata.status, metadata.where, attempt].filter(Boolean).join(" · "));
      if (metadata.refuted?.includes(attempt)) facts.append(" ", make("b", {}, `✕ ${labels.refuted}`));
      if (hit.similar) facts.append(" ", make("i", {}, labels.similar));
      const excerptElement = make("span", langAttribute(excerpt.join("")), ...(hit.isReason ? [make("em", {}, labels.reason), " "] : []), ...highlighted(excerpt));
      const link = make("a", { href: hitUrl(hit), role: "option", id: `ct-result-${at}`, tabindex: "-1" });
      link.append(make("strong", langAttribute(metadata.title), ...highlighted(title)), facts, excerptElement);
      if (conclusion) link.append(make("p", langAttribute(conclusion), make("em", {}, metadata.outdated ? labels.outdated : labels.conclusion), ` ${conclusion}`));
      return link;
    };
    const showHits = (found, text) => {
      shown = found;
      list.replaceChildren(...found.map(renderHit));
      list.hidden = !found.length;
      more.hidden = !found.length || found.length === hits.total;
      note.textContent = text;
      swapEvidenceMatches(Object.fromEntries(found.filter((hit) => hit.evidenceMatch !== null).map((hit) => [pageKey(hitUrl(hit)), hit.evidenceMatch])));
      setActive(active);
    };

    // Saves the query in the URL's fragment, which no server sees. Emptying the box restores the page's own anchor.
    const saveToUrl = (text, count = PAGE_SIZE) => {
      const state = Object.entries({ q: text, kind: kind.value, status: status.value, n: count > PAGE_SIZE && count }).filter(([, value]) => value);
      if (!location.hash.startsWith("#q=")) anchor = location.hash;
      history.replaceState(history.state, "", location.href.split("#")[0] + (text.trim() ? `#${new URLSearchParams(state)}` : anchor));
    };
    // The box has only one line, but test output is read line by line. The query keeps the line breaks of the last
    // pasted text for as long as that text is unchanged in the box.
    let pasted = "";
    const onOneLine = (text) => text.replace(/\s*[\r\n]\s*/g, " ");
    const queryText = () => input.value.replace(onOneLine(pasted), () => pasted);

    // Runs the query in the box after `delay` milliseconds, and shows the first `count` hits.
    const search = (delay, count = PAGE_SIZE) => {
      const thisSearch = ++latestSearch, text = queryText();
      delete box.dataset.query;
      isTyping = true;
      setOpen(Boolean(text.trim()));
      const runQuery = async () => {
        try {
          const find = await (engine ??= loadEngine());
          const found = await find(text, { kind: kind.value, status: status.value }, currentTree);
          return [found, await found.slice(0, count)];
        } catch (error) {
          engine = null;
          throw error;
        }
      };
      pending = (async () => {
        await new Promise((resume) => setTimeout(resume, delay));
        if (thisSearch !== latestSearch) return;
        isTyping = false;
        saveToUrl(text, count);
        if (count === PAGE_SIZE) active = 0;
        if (!text.trim()) return showHits([], "");
        const busyTimer = setTimeout(() => thisSearch === latestSearch && count === PAGE_SIZE && showHits([], labels.busy), 700);
        // After a failure, try once more with a new engine, because the site may have been rebuilt.
        const [all, found] = await runQuery().catch(runQuery).catch(() => []);
        clearTimeout(busyTimer);
        if (thisSearch !== latestSearch) return;
        hits = all;
        const notes = found?.length ? [labels.shown.replace("{n}", found.length), found[0].similar && labels.onlySimilar] : [labels.none];
        showHits(found ?? [], found ? notes.filter(Boolean).join(" · ") : labels.failed);
        box.dataset.query = text;
      })();
      return pending;
    };
    const showMore = () => search(0, shown.length + PAGE_SIZE);
    restoreFromUrl = () => {
      if (isTyping || !location.hash.startsWith("#q=")) {
        if (!box.contains(document.activeElement)) setOpen(false);
        return;
      }
      const state = new URLSearchParams(location.hash.slice(1));
      pasted = state.get("q");
      input.value = onOneLine(pasted);
      for (const [name, choice] of Object.entries({ kind, status })) choice.selectedIndex = Math.max([...choice.options].findIndex((each) => each.value === state.get(name)), 0);
      input.focus({ preventScroll: true });
      search(0, Math.min(Number(state.get("n")) || PAGE_SIZE, 200));
    };

    // While an input method is composing, the box holds pinyin and not yet a query.
    input.addEventListener("input", (event) => {
      if (!event.isComposing) search(180);
    });
    input.addEventListener("compositionend", () => search(0));
    input.addEventListener("paste", (event) => {
      // Some browsers keep only the first line, or join the lines with nothing between them.
      const text = event.clipboardData.getData("text");
      if (!/[\r\n]/.test(text)) return;
      event.preventDefault();
      pasted = text.trim();
      input.setRangeText(onOneLine(pasted), input.selectionStart, input.selectionEnd, "end");
      search(0);
    });
    input.addEventListener("focus", () => setOpen(Boolean(input.value.trim())));
    kind.onchange = status.onchange = () => search(0);
    more.onclick = () => {
      input.focus();
      showMore();
    };
    // Escape may have removed the query from the URL. Save it again, so that Back returns to the results.
    list.addEventListener("click", () => saveToUrl(queryText(), shown.length));
    list.onmousedown = more.onmousedown = (event) => event.preventDefault();
    list.onclick = (event) => {
      if (event.ctrlKey || event.metaKey) return;
      setOpen(false);
      input.blur();
      setTimeout(revealEvidence, 50);
    };
    box.addEventListener("focusout", (event) => {
      if (!box.contains(event.relatedTarget)) setOpen(false);
    });
    box.addEventListener("keydown", async (event) => {
      // Keep these keys from Material's own keyboard shortcuts.
      event.stopPropagation();
      if (event.isComposing || event.keyCode === 229) return;
      if (event.key === "Escape") {
        event.preventDefault();
        document.activeElement.blur();
        saveToUrl("");
        setOpen(false);
        return;
      }
      if (event.target !== input || !["Enter", "ArrowDown", "ArrowUp"].includes(event.key)) return;
      event.preventDefault();
      await pending;
      if (event.key === "Enter") {
        // Without `hits`, the last search failed, and Enter tries it again.
        if (!hits) search(0);
        else if (!panel.hidden) list.children[active]?.click();
        return;
      }
      if (event.key === "ArrowDown" && active === list.children.length - 1 && !more.hidden) await showMore();
      setActive(active + (event.key === "ArrowDown" ? 1 : -1));
    });
  }

  // Instant navigation keeps the header between pages, so the box is added or removed to suit each page.
  window.contextTreeSearch = () => {
    const settings = document.getElementById("ct-search");
    if (!settings) return box?.remove();
    root ??= new URL(settings.dataset.root, location.href);
    currentTree = settings.dataset.tree;
    if (!box) buildBox(settings);
    const header = document.querySelector(".md-header__inner");
    if (!box.isConnected) {
      if (header) header.insertBefore(box, header.querySelector(".md-header__source"));
      else (document.querySelector(".ct-bar > div") ?? settings.parentElement).append(box);
    }
    restoreFromUrl();
    revealEvidence();
  };
  window.contextTreeSearch();
  window.document$?.subscribe(window.contextTreeSearch);
  // Restore the search when the user goes back to a cached page, or to another anchor of this page.
  addEventListener("pageshow", (event) => event.persisted && window.contextTreeSearch());
  addEventListener("hashchange", window.contextTreeSearch);

  addEventListener("keydown", (event) => {
    const typing = event.target.closest?.("input:not([type=radio], [type=checkbox]), textarea, select, [contenteditable]");
    if (!box?.isConnected || typing || event.ctrlKey || event.metaKey || event.altKey) return;
    // "s" and "f" would open Material's search, which is hidden.
    if (["/", "s", "f"].includes(event.key)) event.stopPropagation();
    if (event.key === "/") {
      event.preventDefault();
      input.focus();
      input.select();
    }
  }, true);
})();
