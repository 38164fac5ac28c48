// Renders diagrams with the site's own copy of Mermaid. A diagram that cannot be rendered is shown as source, with the reason.
(() => {
  const [MIN_FONT_SIZE, MAX_SOURCE_LENGTH] = [12, 50000];
  const mermaidUrl = new URL("mermaid.min.js", document.currentScript.src);
  // A node's picture, an image tag with a source, or a style that has the address of another site.
  const PICTURE = /@\{[^}]*\bimg["']?\s*:|<img[^>]*\bsrc|(?<!\w)url\s*\([^)]*(?:\/\/|\\|[a-z]:\S)/i;
  const MIN_CONTRAST = 4.5;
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
    return make("div", { innerHTML: svg });
  }

  // A diagram shrinks with the page only while its smallest text stays readable. Below that width, it scrolls.
  function keepReadable(diagram) {
    const svg = diagram.querySelector("svg");
    const sizes = [...svg.querySelectorAll("text")].map((text) => parseFloat(getComputedStyle(text).fontSize) || Infinity);
    diagram.style.minWidth = `${Math.ceil(svg.viewBox.baseVal.width * Math.min(1, MIN_FONT_SIZE / Math.min(16, ...sizes)))}px`;
  }

  // Returns the relative luminance of an element's fill, or null if what lies behind it shows through.
  function luminanceOf(element) {
    const { fill, fillOpacity, opacity } = getComputedStyle(element);
    const [red, green, blue, alpha = 1] = fill.startsWith("rgb") ? fill.match(/[\d.]+/g).map(Number) : [0, 0, 0, 0];
    const linear = (value) => (value <= 10 ? value / 3294 : ((value / 255 + 0.055) / 1.055) ** 2.4);
    return alpha * fillOpacity * opacity < 0.6 ? null : 0.2126 * linear(red) + 0.7152 * linear(green) + 0.0722 * linear(blue);
  }

  // A fill that the author chose for one colour scheme may hide its label in the other. Such a label becomes black or white.
  function keepContrast(diagram) {
    const contrast = (one, other) => (Math.max(one, other) + 0.05) / (Math.min(one, other) + 0.05);
    const shapes = [...diagram.querySelectorAll(":is(rect, polygon, circle, ellipse, path):not(marker *, defs *)")]
      .map((shape) => ({ shape, luminance: luminanceOf(shape), toShape: shape.getScreenCTM()?.inverse() }))
      .filter(({ luminance, toShape }) => luminance !== null && toShape);
    const changes = [...diagram.querySelectorAll("text")].flatMap((text) => {
      const { x, y, width, height } = text.getBoundingClientRect();
      const centre = new DOMPoint(x + width / 2, y + height / 2);
      const behind = width && shapes.findLast(({ shape, toShape }) => shape.isPointInFill(centre.matrixTransform(toShape)));
      const parts = behind ? [text, ...text.querySelectorAll("tspan")] : [];
      const isFaint = (part) => contrast(luminanceOf(part) ?? 0, behind.luminance) < MIN_CONTRAST;
      return parts.filter(isFaint).map((part) => [part, contrast(0, behind.luminance) > contrast(1, behind.luminance) ? "#000" : "#fff"]);
    });
    for (const [part, colour] of changes) part.style.setProperty("fill", colour, "important");
  }

  async function renderBlock(block, schemes) {
    const [source, notice] = [block.textContent, block.previousElementSibling];
    // Mermaid would fetch an image that a diagram refers to, and pages must make no external requests.
    if (PICTURE.test(source)) return showFailure(block, notice, "picture");
    if (source.length > MAX_SOURCE_LENGTH) return showFailure(block, notice, "long");
    if (!window.mermaid?.render) return showFailure(block, notice, "unloaded");
    try {
      for (const scheme of schemes.filter((each) => !block.figure?.querySelector(`:scope > .ct-${each}`))) {
        const diagram = await render(source, scheme);
        block.figure ??= make("div", { className: "ct-figure", tabIndex: 0, role: "group", ariaLabel: notice.dataset.label });
        if (!block.figure.isConnected) notice.before(block.figure);
        block.figure.append(diagram);
        keepReadable(diagram);
        keepContrast(diagram);
        // This class may hide the diagram, which can then no longer be measured.
        diagram.className = `ct-${scheme}`;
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
