// Files between the browser and the kernel. transfer.py is the other half.

function make(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

// Jupyter closes the connection at a message of 10 MB, so a file goes in pieces.
const PIECE = 2 ** 21;

function renderUpload({ model, el }) {
  const input = make(el, "input", { type: "file", accept: model.get("accept"), hidden: true });
  input.setAttribute("aria-label", model.get("label"));
  const className = "jupyter-button widget-button";
  const button = make(el, "button", { className, textContent: model.get("label") });
  button.onclick = () => input.click();
  const words = make(el, "span");
  words.style.marginLeft = "8px";
  const showName = () => (words.textContent = model.get("name"));
  showName();
  model.on("change:name change:count", showName);

  input.onchange = async () => {
    const [file] = input.files;
    if (!file) return;
    const about = { name: file.name, size: file.size };
    words.textContent = `Sending ${file.name}…`;
    button.disabled = true;
    try {
      if (file.size === 0 || file.size > model.get("limit")) model.send({ ...about, start: 0 });
      else
        for (let start = 0; start < file.size; start += PIECE)
          model.send({ ...about, start }, undefined, [await file.slice(start, start + PIECE).arrayBuffer()]);
    } catch (error) {
      words.textContent = `${file.name} could not be sent: ${error.message}`;
    }
    button.disabled = false;
    input.value = ""; // so that the same file, once mended, can be chosen again
  };
}

function renderReport({ model, el }) {
  let addresses = [];
  const release = () => addresses.splice(0).forEach((address) => URL.revokeObjectURL(address));
  function draw() {
    release();
    el.replaceChildren();
    if (!model.get("page")) return;
    const files = [
      ["Download the report", "_report.html", model.get("page")],
      ["Download the tables", "_tables.xlsx", model.get("workbook")],
    ];
    for (const [textContent, ending, content] of files) {
      addresses.push(URL.createObjectURL(new Blob([content], { type: "application/octet-stream" })));
      const link = { href: addresses.at(-1), download: model.get("stem") + ending };
      const className = "jupyter-button mod-primary";
      const button = make(el, "button", { className, textContent });
      button.style.marginRight = "6px";
      button.onclick = () => Object.assign(document.createElement("a"), link).click();
    }
    const frame = make(el, "iframe", { title: "The report", sandbox: "", srcdoc: model.get("page") });
    frame.style.cssText = "display: block; width: 99%; height: 640px; margin-top: 6px; border: 1px solid #858585";
  }
  draw();
  model.on("change:page", draw);
  return release;
}

export default {
  render: (context) => (context.model.get("is_upload") ? renderUpload : renderReport)(context),
};
