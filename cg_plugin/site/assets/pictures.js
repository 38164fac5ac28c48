// Enlarges an image in a dialog. A plain link would not work, because browsers refuse to open the data: URL of an SVG.
(() => {
  const labels = document.currentScript.dataset;
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };

  function enlarge(picture) {
    const large = make("img", { src: picture.src, alt: picture.alt });
    const view = make("div", { tabIndex: 0, autofocus: true }, large);
    const zoom = make("button", { type: "button" }, labels.zoom);
    const close = make("button", { type: "button", onclick: () => dialog.close() }, labels.close);
    const dialog = make("dialog", { className: "ct-enlarged", ariaLabel: picture.alt || labels.enlarge }, make("p", {}, make("span", {}, picture.alt), zoom, close), view);
    dialog.onclose = () => {
      dialog.remove();
      picture.focus();
    };
    // Keep keys from the shortcuts of the theme and the search box, which belong to the page behind the dialog.
    dialog.onkeydown = (event) => event.stopPropagation();
    picture.closest(".ct").append(dialog);
    dialog.showModal();

    const fittedWidth = Math.min(view.clientWidth, (view.clientHeight * picture.width) / picture.height);
    const setZoom = (isOn) => {
      zoom.ariaPressed = isOn;
      large.style.width = `${isOn ? Math.max(picture.naturalWidth, picture.width * 1.5, fittedWidth * 1.5) : fittedWidth}px`;
    };
    zoom.onclick = large.onclick = () => setZoom(zoom.ariaPressed !== "true");
    // Start zoomed in if fitting the window would not enlarge the image, as on a phone or for a tall image.
    setZoom(fittedWidth < picture.width * 1.2);
  }

  // Only the first few uses of an SVG on a page contain its data. Copy the data to the others.
  const sources = {};
  for (const picture of document.querySelectorAll(".ct img[data-svg]")) {
    if (picture.src) sources[picture.dataset.svg] = picture.src;
    else picture.src = sources[picture.dataset.svg];
  }

  for (const picture of document.querySelectorAll(".ct img.ct-picture:not(a img)")) {
    Object.assign(picture, { tabIndex: 0, role: "button", ariaLabel: `${labels.enlarge} ${picture.alt}`.trim() });
    picture.onclick = () => enlarge(picture);
    picture.onkeydown = (event) => {
      if (!["Enter", " "].includes(event.key)) return;
      event.preventDefault();
      enlarge(picture);
    };
  }
})();
