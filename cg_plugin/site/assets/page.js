// Highlights the target of a link, updates ages to today, fixes links under file://, and prepares the page for printing.
// Under Material's instant navigation, this script runs again on each page, in the same window.
(() => {
  const highlightTarget = () => {
    document.querySelector(".ct-marked")?.classList.remove("ct-marked");
    // A class is needed because :target does not follow history.pushState.
    document.getElementById(location.hash.slice(1))?.classList.add("ct-marked");
  };
  highlightTarget();

  for (const time of document.querySelectorAll("time[data-age]")) {
    const days = Math.max(0, Math.floor((Date.now() - new Date(`${time.dateTime}T00:00`)) / 864e5));
    time.textContent = time.dataset.age.split("|").at(days === 1 ? 0 : -1).replace("{n}", days);
  }

  // Without a server, a link to a folder shows a file listing instead of the folder's index.html.
  const addIndexHtml = (link) => {
    if (link?.protocol === "file:" && link.pathname.endsWith("/")) link.pathname += "index.html";
  };
  if (location.protocol === "file:") {
    document.querySelectorAll("a[href]").forEach(addIndexHtml);
    // Some table rows are added later, so links are also fixed when they are used.
    for (const type of ["click", "pointerdown"]) addEventListener(type, ({ target }) => addIndexHtml(target.closest?.("a")), true);
  }

  if (window.contextTreePage) return;
  window.contextTreePage = true;
  addEventListener("hashchange", highlightTarget);
  addEventListener("click", () => setTimeout(highlightTarget, 50));

  // The paper's size is not known here, so site.css scales each wide element to fit. An element that would then be too
  // small to read is replaced by several parts while the page is printed. These sizes are in pixels, for A4 and Letter.
  const PAPER = { width: 640, height: 860 };
  const [MAX_WIDTH, MIN_FONT_SIZE, OVERLAP] = [850, 9, 0.12];
  let undoSteps = [];

  function make(tag, style, ...children) {
    const element = document.createElement(tag);
    Object.assign(element.style, style);
    element.append(...children);
    return element;
  }

  function replaceByParts(original, parts) {
    const number = (at) => make("small", { display: "block", breakAfter: "avoid" }, `${at + 1} / ${parts.length}`);
    const all = make("div", {}, ...parts.flatMap((part, at) => [number(at), part]));
    original.replaceWith(all);
    undoSteps.push(() => all.replaceWith(original));
  }

  // Returns what `measure` finds in each element while all of them are laid out at their narrowest.
  function measureAll(elements, measure) {
    for (const each of elements) each.classList.add("ct-measured");
    const found = elements.map((each) => [each, measure(each)]);
    for (const each of elements) each.classList.remove("ct-measured");
    return found;
  }

  // Divides a length into [start, length] pieces of at most `size`. A cut avoids the [start, end] ranges in `boxes`.
  // Where it cannot, the two pieces overlap.
  function cut(total, size, boxes = []) {
    const pieces = [];
    let start = 0;
    while (total - start > size) {
      const isFree = (at) => at > start + size / 2 && at <= start + size && !boxes.some(([from, to]) => from < at && at < to);
      const gap = Math.max(...boxes.map(([from]) => from - 2).filter(isFree));
      pieces.push([start, gap > start ? gap - start : size]);
      start = gap > start ? gap : start + size * (1 - OVERLAP);
    }
    return [...pieces, [start, total - start]];
  }

  // Each part has some of the columns. It repeats the first one, which names the rows, unless that is too wide.
  function splitTable(table, widths) {
    const repeated = widths[0] < MAX_WIDTH / 3 ? [0] : [];
    const groups = [[0]];
    for (let column = 1; column < widths.length; column++) {
      const width = groups.at(-1).reduce((sum, each) => sum + widths[each], widths[column]);
      if (width > MAX_WIDTH && groups.at(-1).length > repeated.length) groups.push([...repeated]);
      groups.at(-1).push(column);
    }
    if (groups.length === 1) return;
    replaceByParts(table.parentElement, groups.map((columns) => {
      const part = table.parentElement.cloneNode(true);
      for (const row of part.firstElementChild.rows) row.replaceChildren(...[...row.cells].filter((_, column) => columns.includes(column)));
      return part;
    }));
  }

  // Each part shows a vertical strip of the drawing, so that no line is broken.
  function splitBoxDrawing(pre, width) {
    replaceByParts(pre.parentElement, cut(width, MAX_WIDTH).map(([start]) => {
      const part = pre.parentElement.cloneNode(true);
      const strip = part.querySelector("pre");
      Object.assign(strip.style, { width: `${MAX_WIDTH}px`, overflow: "clip" });
      Object.assign(strip.querySelector("code").style, { display: "block", width: `${width}px`, marginLeft: `${-start}px` });
      setWidth(strip, MAX_WIDTH);
      return part;
    }));
  }

  // Each part shows a rectangle of the diagram. They go from left to right, and then from top to bottom.
  function splitDiagram(svg) {
    const holder = svg.parentElement;
    const { x, y, width, height } = svg.viewBox.baseVal;
    const fontSize = Math.min(16, ...[...svg.querySelectorAll("text")].map((text) => parseFloat(getComputedStyle(text).fontSize) || 16));
    const scale = Math.min(1, MIN_FONT_SIZE / fontSize);
    if (width * scale <= PAPER.width && height * scale <= PAPER.height) return;
    // In the dark colour scheme, the diagram to print is hidden.
    holder.style.display = "block";
    const toDiagram = svg.getScreenCTM().inverse();
    const boxes = [...svg.querySelectorAll("text, .node, circle")].map((each) => {
      const { left, top, right, bottom } = each.getBoundingClientRect();
      return [new DOMPoint(left, top).matrixTransform(toDiagram), new DOMPoint(right, bottom).matrixTransform(toDiagram)];
    });
    holder.style.display = "";
    const columns = cut(width, PAPER.width / scale, boxes.map(([from, to]) => [from.x - x, to.x - x]));
    const rows = cut(height, PAPER.height / scale, boxes.map(([from, to]) => [from.y - y, to.y - y]));
    replaceByParts(svg, rows.flatMap(([top, partHeight]) => columns.map(([left, partWidth]) => {
      const part = svg.cloneNode(true);
      part.setAttribute("viewBox", [x + left, y + top, partWidth, partHeight].join(" "));
      Object.assign(part.style, { display: "block", width: `${(100 * partWidth * scale) / PAPER.width}%`, maxWidth: `${partWidth}px`, height: "auto", overflow: "hidden" });
      return part;
    })));
  }

  // The lines of an element that is still too wide are wrapped.
  function setWidth(element, width) {
    element.classList.toggle("ct-whole", width <= MAX_WIDTH);
    element.style.setProperty("--ct-width", Math.min(width, MAX_WIDTH) * 1.02 || 1);
  }

  function fitToPaper() {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const columnWidths = (table) => [...table.rows[0].cells].map((cell) => cell.offsetWidth + 1);
    for (const [table, widths] of measureAll(all(".ct-scroll > .ct-grid"), columnWidths)) splitTable(table, widths);
    for (const [element, width] of measureAll(all(".ct-scroll > table, .ct-diagram > pre"), (each) => each.offsetWidth)) {
      if (width > MAX_WIDTH && element.matches("pre")) splitBoxDrawing(element, width);
      else setWidth(element, width);
    }
    all(".ct-figure > .ct-light > svg, .ct-strip > div > svg").forEach(splitDiagram);
  }

  function restorePage() {
    for (const undo of undoSteps.reverse()) undo();
    undoSteps = [];
  }
  addEventListener("beforeprint", () => {
    restorePage();
    for (const details of document.querySelectorAll(".ct details:not([open])")) {
      details.open = true;
      undoSteps.push(() => (details.open = false));
    }
    fitToPaper();
  });
  addEventListener("afterprint", restorePage);
})();
