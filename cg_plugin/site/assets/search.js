// The search box. What finds things is in search-engine.js, which loads on first use.
(() => {
  if (window.contextTreeSearch) return window.contextTreeSearch();
  const assets = new URL(".", document.currentScript.src);
  const PAGE = 8;
  let box, input, root, engine;

  const make = (tag, attributes = {}, ...children) => {
    const element = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
  };
  const load = (address) =>
    new Promise((onload, onerror) => document.body.append(Object.assign(make("script"), { src: address, onload, onerror })));
  const marked = (pieces) => pieces.map((piece, index) => (index % 2 ? make("mark", {}, piece) : piece));
  const language = (text) => (/\p{Script=Han}/u.test(text) ? "zh" : "en");

  function build(settings) {
    const words = JSON.parse(settings.dataset.words);
    const select = (name) =>
      make("select", { name }, new Option(words.all, ""), ...Object.entries(words[name]).map(([value, text]) => new Option(text, value)));
    const [kind, status] = [select("kinds"), select("statuses")];
    const note = make("span", { role: "status" });
    const list = make("div", { role: "listbox", id: "ct-results", "aria-label": words.search, hidden: "" });
    const more = make("button", { type: "button", hidden: "" }, words.more);
    const tools = make("div", { class: "ct-search-tools" }, make("label", {}, `${words.kind} `, kind), make("label", {}, `${words.status} `, status), note);
    const panel = make("div", { class: "ct-search-panel", hidden: "" }, tools, list, more);
    input = make("input", {
      type: "search", role: "combobox", placeholder: `${words.search}  /`, autocomplete: "off", spellcheck: "false",
      "aria-label": words.search, "aria-controls": "ct-results", "aria-expanded": "false", "aria-keyshortcuts": "/",
    });
    box = make("div", { class: "ct-search", role: "search" }, input, panel);
    let hits, pending, turn = 0, active = 0;

    const open = (yes) => ((panel.hidden = !yes), input.setAttribute("aria-expanded", yes));
    const choose = (index) => {
      active = Math.max(0, Math.min(index, list.children.length - 1));
      [...list.children].forEach((row, at) => row.setAttribute("aria-selected", at === active));
      if (list.children.length) input.setAttribute("aria-activedescendant", `ct-result-${active}`);
      else input.removeAttribute("aria-activedescendant");
      if (index) list.children[active]?.scrollIntoView({ block: "nearest" });
    };
    const row = ({ card, part, title, excerpt }) => {
      const facts = [words.kinds[card.kind], card.word, card.where, part?.anchor.toUpperCase()].filter(Boolean).join(" · ");
      const href = new URL(card.url + (part?.anchor ? `#${part.anchor}` : ""), root);
      return make(
        "a",
        { href, role: "option", id: `ct-result-${list.children.length}`, tabindex: "-1" },
        make("strong", { lang: language(card.title) }, ...marked(title)),
        make("small", {}, facts, ...(part?.refuted ? [" ", make("b", {}, `✕ ${words.refuted}`)] : [])),
        make("span", { lang: language(excerpt.join("")) }, ...marked(excerpt)),
      );
    };
    const show = async (mine, fresh) => {
      const found = await hits.take(PAGE);
      if (mine !== turn) return;
      if (fresh) list.replaceChildren();
      for (const hit of found) list.append(row(hit));
      const total = list.children.length;
      list.hidden = !total;
      more.hidden = hits.done;
      note.textContent = [total ? words.shown.replace("{n}", total) : words.none, words[hits.limited]].filter(Boolean).join(" · ");
      box.dataset.query = input.value;
      choose(fresh ? 0 : active);
    };
    const search = (delay) => {
      const mine = ++turn;
      delete box.dataset.query;
      open(Boolean(input.value.trim()));
      pending = (async () => {
        await new Promise((resume) => setTimeout(resume, delay));
        if (mine !== turn || !input.value.trim()) return;
        engine ??= load(new URL("search-engine.js", assets)).then(() =>
          window.contextTreeEngine(new URL("search/", assets), Number(settings.dataset.shards), load),
        );
        const found = await (await engine)(input.value, { kind: kind.value, status: status.value });
        if (mine !== turn) return;
        hits = found;
        await show(mine, true);
      })();
    };

    // While an input method composes, the box holds its pinyin, not a query.
    input.addEventListener("input", (event) => event.isComposing || search(180));
    input.addEventListener("compositionend", () => search(0));
    input.addEventListener("focus", () => open(Boolean(input.value.trim())));
    kind.onchange = status.onchange = () => search(0);
    more.onclick = () => (input.focus(), (pending = show(turn, false)));
    list.onmousedown = more.onmousedown = (event) => event.preventDefault();
    list.onclick = () => (open(false), input.blur());
    box.addEventListener("focusout", (event) => box.contains(event.relatedTarget) || open(false));
    box.addEventListener("keydown", async (event) => {
      // Material has keys of its own.
      event.stopPropagation();
      if (event.isComposing || event.keyCode === 229) return;
      if (event.key === "Escape") return event.preventDefault(), document.activeElement.blur(), open(false);
      if (event.target !== input || !["Enter", "ArrowDown", "ArrowUp"].includes(event.key)) return;
      event.preventDefault();
      await pending;
      if (event.key === "Enter") return panel.hidden || list.children[active]?.click();
      if (event.key === "ArrowDown" && active === list.children.length - 1 && !more.hidden) await (pending = show(turn, false));
      choose(active + (event.key === "ArrowDown" ? 1 : -1));
    });
  }

  // Instant navigation keeps the header, so the box comes and goes with the pages that ask for it.
  window.contextTreeSearch = () => {
    const settings = document.getElementById("ct-search");
    if (!settings) return box?.remove();
    root ??= new URL(settings.dataset.root, location.href);
    if (!box) build(settings);
    const header = document.querySelector(".md-header__inner");
    if (box.isConnected) return;
    if (header) header.insertBefore(box, header.querySelector(".md-header__source"));
    else (document.querySelector(".ct-bar > div") ?? settings.parentElement).append(box);
  };
  window.contextTreeSearch();
  window.document$?.subscribe(window.contextTreeSearch);

  addEventListener("keydown", (event) => {
    const typing = event.target.closest?.("input:not([type=radio], [type=checkbox]), textarea, select, [contenteditable]");
    if (!box?.isConnected || typing || event.ctrlKey || event.metaKey || event.altKey) return;
    // "s" and "f" would open Material's search, which is hidden.
    if (["/", "s", "f"].includes(event.key)) event.stopPropagation();
    if (event.key === "/") event.preventDefault(), input.focus(), input.select();
  }, true);
})();
