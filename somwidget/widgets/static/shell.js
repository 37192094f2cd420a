// Answers the kernel's pulse, tells which slider is held, shows a notice, and hands over files.

function download(name, bytes) {
  const link = document.createElement("a");
  Object.assign(link, { download: name, href: URL.createObjectURL(new Blob([bytes])) });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Gives a slider's handle the name and the value that ipywidgets shows only to the eye. */
function describe(slider) {
  const words = [
    slider.closest(".som-group")?.querySelector(".som-key"),
    slider.querySelector("label"),
  ];
  const handle = slider.querySelector("[role=slider]");
  handle?.setAttribute(
    "aria-label",
    words
      .map((part) => part?.textContent ?? "")
      .join(" ")
      .trim(),
  );
  const value = slider.querySelector(".widget-readout")?.textContent;
  if (value) handle?.setAttribute("aria-valuetext", value);
}

function initialize({ model }) {
  let [scope, held] = [null, ""];
  const listeners = new AbortController();
  const on = (type, handle) =>
    document.addEventListener(type, handle, { capture: true, signal: listeners.signal });
  const ours = (event, selector) => scope && event.target.closest?.(`.${scope} ${selector}`);
  const hold = (name) => {
    if (name !== held) model.send({ type: "held", name });
    held = name;
  };

  model.on("msg:custom", (message, buffers) => {
    if (message.type === "download") return download(message.name, buffers[0]);
    scope = message.scope;
    // The second frame begins only when the first, with all that came before, is painted.
    requestAnimationFrame(() => requestAnimationFrame(() => model.send({ type: "pulse" })));
  });
  on("pointerdown", (event) =>
    hold(ours(event, ".som-slider")?.className.match(/som-name-(\w+)/)[1] ?? ""),
  );
  for (const type of ["pointerup", "pointercancel"]) on(type, () => hold(""));
  for (const type of ["focusin", "keyup"]) {
    on(type, (event) => ours(event, ".som-slider") && describe(ours(event, ".som-slider")));
  }
  on("pointerleave", ({ target }) => {
    // bqplot tells when the pointer comes, but not when it goes.
    if (target.matches?.(`.${scope}.som-map-figure`)) model.send({ type: "left" });
  });
  on("keydown", (event) => {
    // Otherwise JupyterLab takes the arrow keys to move between cells.
    const root = ours(event, "*")?.closest(".som");
    if (root) root.dataset.lmSuppressShortcuts = "true";
  });
  on("click", (event) => {
    const code = ours(event, ".som-copy")?.closest(".som").querySelector(".som-code pre");
    if (code)
      navigator.clipboard?.writeText(code.textContent) ?? getSelection().selectAllChildren(code);
  });
  model.send({ type: "loaded" });
  return () => listeners.abort();
}

function render({ model, el }) {
  const notice = el.appendChild(document.createElement("div"));
  Object.assign(notice, { className: "som-notice", role: "status" });
  const tell = () => {
    const words = model.get("_compiling") || model.get("_work");
    // It goes a moment late, and keeps its words till then.
    if (notice.classList.toggle("som-busy", Boolean(words))) notice.textContent = `${words}…`;
  };
  tell();
  model.on("change", tell);
  model.send({ type: "shown", shown: true });
  return () => {
    model.off("change", tell);
    model.send({ type: "shown", shown: false });
  };
}

export default { initialize, render };
