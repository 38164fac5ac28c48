// Enlarges a picture in a dialog. A link would not do: no browser opens the data: address of an SVG.
(() => {
  const words = document.currentScript.dataset;
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };

  function enlarge(picture) {
    const large = make("img", { src: picture.src, alt: picture.alt });
    const view = make("div", { tabIndex: 0, autofocus: true }, large);
    const zoom = make("button", { type: "button" }, words.zoom);
    const close = make("button", { type: "button", onclick: () => dialog.close() }, words.close);
    const dialog = make("dialog", { className: "ct-enlarged", ariaLabel: picture.alt || words.enlarge }, make("p", {}, make("span", {}, picture.alt), zoom, close), view);
    dialog.onclose = () => (dialog.remove(), picture.focus());
    // The theme's and the search box's shortcuts are for the page behind.
    dialog.onkeydown = (event) => event.stopPropagation();
    picture.closest(".ct").append(dialog);
    dialog.showModal();

    const fitted = Math.min(view.clientWidth, (view.clientHeight * picture.width) / picture.height);
    const setZoom = (isOn) => {
      zoom.ariaPressed = isOn;
      large.style.width = `${isOn ? Math.max(picture.naturalWidth, picture.width * 1.5, fitted * 1.5) : fitted}px`;
    };
    zoom.onclick = large.onclick = () => setZoom(zoom.ariaPressed !== "true");
    // On a phone, or for a tall picture, fitting the window would enlarge nothing.
    setZoom(fitted < picture.width * 1.2);
  }

  // A page carries the data of an SVG only for its first few uses.
  const sources = {};
  for (const picture of document.querySelectorAll(".ct img[data-svg]")) {
    if (picture.src) sources[picture.dataset.svg] = picture.src;
    else picture.src = sources[picture.dataset.svg];
  }

  for (const picture of document.querySelectorAll(".ct img.ct-picture:not(a img)")) {
    Object.assign(picture, { tabIndex: 0, role: "button", ariaLabel: `${words.enlarge} ${picture.alt}`.trim() });
    picture.onclick = () => enlarge(picture);
    picture.onkeydown = (event) => {
      if (!["Enter", " "].includes(event.key)) return;
      event.preventDefault();
      enlarge(picture);
    };
  }
})();
