// Draws Mermaid diagrams from the site's own copy of Mermaid. One that does not parse keeps its source.
(async () => {
  const address = new URL("mermaid.min.js", document.currentScript.src);
  await (window.contextTreeMermaid ??= new Promise((onload) => {
    document.body.append(Object.assign(document.createElement("script"), { src: address, onload }));
  }));

  async function draw() {
    const dark = document.body.dataset.mdColorScheme === "slate";
    mermaid.initialize({
      startOnLoad: false,
      securityLevel: "strict",
      suppressErrorRendering: true,
      htmlLabels: false,
      theme: dark ? "dark" : "neutral",
      // Settings that a diagram's own text may not change.
      secure: ["secure", "securityLevel", "startOnLoad", "maxTextSize", "maxEdges", "suppressErrorRendering", "htmlLabels", "flowchart", "themeCSS", "fontFamily"],
    });
    for (const block of document.querySelectorAll(".ct-mermaid")) {
      // Mermaid would fetch a picture that a diagram names.
      if (/\bimg["']?\s*:|url\s*\(|<img/i.test(block.textContent)) continue;
      try {
        window.contextTreeDiagrams = (window.contextTreeDiagrams ?? 0) + 1;
        const { svg } = await mermaid.render(`ct-diagram-${window.contextTreeDiagrams}`, block.textContent);
        if (!block.figure) block.before((block.figure = Object.assign(document.createElement("div"), { className: "ct-figure" })));
        block.figure.innerHTML = svg;
        block.hidden = true;
      } catch {
        block.dataset.broken = "";
      }
    }
  }
  await draw();
  new MutationObserver(draw).observe(document.body, { attributeFilter: ["data-md-color-scheme"] });
})();
