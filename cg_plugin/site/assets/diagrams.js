// Renders diagrams with the site's own copy of Mermaid. A diagram that cannot be rendered is shown as source, with the reason.
(() => {
  const [MIN_FONT_SIZE, MAX_SOURCE_LENGTH] = [12, 50000];
  const mermaidUrl = new URL("mermaid.min.js", document.currentScript.src);
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  // Under Material's instant navigation, this script runs again on each page, in the same window.
  const isFirstRun = !window.contextTreeDiagrams;
  const shared = (window.contextTreeDiagrams ??= { count: 0, queue: Promise.resolve() });
  for (const notice of document.querySelectorAll(".ct-undrawn")) notice.hidden = true;

  const loadMermaid = () => new Promise((done) => document.body.append(make("script", { src: mermaidUrl, onload: done, onerror: done })));

  // `reason` is the name of the data attribute that holds the translated text, in parts/diagram-notice.html.
  function showFailure(block, notice, reason, message) {
    block.dataset.broken = "";
    notice.replaceChildren(notice.dataset[reason], ...(message ? [make("samp", { lang: "en", textContent: message })] : []));
    notice.classList.remove("ct-waiting");
    notice.hidden = false;
  }

  async function render(source, scheme) {
    mermaid.initialize({
      startOnLoad: false,
      securityLevel: "strict",
      suppressErrorRendering: true,
      htmlLabels: false,
      maxTextSize: MAX_SOURCE_LENGTH,
      theme: scheme === "dark" ? "dark" : "neutral",
      // A diagram's own directives may not change these settings.
      secure: ["secure", "securityLevel", "startOnLoad", "maxTextSize", "maxEdges", "suppressErrorRendering", "htmlLabels", "flowchart", "themeCSS", "fontFamily"],
    });
    const { svg } = await mermaid.render(`ct-diagram-${++shared.count}`, source);
    return make("div", { className: `ct-${scheme}`, innerHTML: svg });
  }

  // A diagram shrinks with the page only while its smallest text stays readable. Below that width, it scrolls.
  function keepReadable(diagram) {
    const svg = diagram.querySelector("svg");
    const sizes = [...svg.querySelectorAll("text")].map((text) => parseFloat(getComputedStyle(text).fontSize) || Infinity);
    diagram.style.minWidth = `${Math.ceil(svg.viewBox.baseVal.width * Math.min(1, MIN_FONT_SIZE / Math.min(16, ...sizes)))}px`;
  }

  async function renderBlock(block, schemes) {
    const [source, notice] = [block.textContent, block.previousElementSibling];
    // Mermaid would fetch an image that a diagram refers to, and pages must make no external requests.
    if (/\bimg["']?\s*:|url\s*\(|<img/i.test(source)) return showFailure(block, notice, "picture");
    if (source.length > MAX_SOURCE_LENGTH) return showFailure(block, notice, "long");
    if (!window.mermaid?.render) return showFailure(block, notice, "unloaded");
    try {
      for (const scheme of schemes.filter((each) => !block.figure?.querySelector(`:scope > .ct-${each}`))) {
        const diagram = await render(source, scheme);
        block.figure ??= make("div", { className: "ct-figure", tabIndex: 0, role: "group", ariaLabel: notice.dataset.label });
        if (!block.figure.isConnected) notice.before(block.figure);
        block.figure.append(diagram);
        keepReadable(diagram);
        block.hidden = true;
      }
    } catch (error) {
      showFailure(block, notice, "unread", String(error?.message ?? error).slice(0, 600));
    }
  }

  async function renderAll() {
    const blocks = document.querySelectorAll(".ct-mermaid:not([data-broken])");
    if (blocks.length && !window.mermaid?.render) await loadMermaid();
    const isDark = document.body.dataset.mdColorScheme === "slate" || document.documentElement.dataset.bsTheme === "dark";
    // The light version is always rendered, because printing needs it and does not wait for scripts.
    for (const block of blocks) await renderBlock(block, isDark ? ["dark", "light"] : ["light"]);
  }

  // Mermaid's theme is a global setting, so renders are queued and never overlap.
  const queueRender = () => (shared.queue = shared.queue.then(renderAll));
  queueRender();
  if (!isFirstRun) return;
  const observer = new MutationObserver(queueRender);
  observer.observe(document.body, { attributeFilter: ["data-md-color-scheme"] });
  observer.observe(document.documentElement, { attributeFilter: ["data-bs-theme"] });
})();
