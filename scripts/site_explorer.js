// Turns each explorer's picture in the reading edition into buttons that show its stored runs.
// site.py puts CSS and the explorers' own screen.js before this.

addPart(document.head, "style", "style").textContent = CSS;

for (const script of document.querySelectorAll("script.runs")) {
  const { spec, frames } = JSON.parse(script.textContent);
  const explorer = document.createElement("div");
  explorer.className = "stored";
  script.closest(".output").replaceChildren(explorer);
  addPart(explorer, "b", "label").textContent =
    "Stored runs, computed when this page was built. For other settings, open the lesson in JupyterLab.";
  const buttons = addPart(explorer, "p", "buttons");
  const positions = addPart(explorer, "p", "positions");
  const screen = new Screen(addPart(explorer, "div", "screen"), spec, CSS);

  for (const [label, frame] of Object.entries(frames)) {
    const button = addPart(buttons, "button", "preset");
    button.textContent = label;
    button.addEventListener("click", () => {
      for (const other of buttons.children) other.setAttribute("aria-pressed", other === button);
      positions.textContent = frame.positions;
      screen.show(frame);
    });
  }
  buttons.firstChild.click();
}
