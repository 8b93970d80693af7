// Draws an explorer's chart once, and from then on only swaps its data.
// view.py bundles this file with `vegaEmbed`, so that it needs no network.

function addPart(parent, tag, name) {
  const part = parent.appendChild(document.createElement(tag));
  part.className = `difkit-${name}`;
  return part;
}

async function renderExplorer({ model, el }) {
  el.classList.add("difkit-view");
  const chart = addPart(el, "div", "chart");
  const status = addPart(el, "p", "status");
  const code = addPart(el, "pre", "code");
  status.setAttribute("role", "status");

  let drawing = null;
  async function fill(datasets) {
    if (drawing === null) {
      // Not sooner, because Vega cannot lay out a legend that has no entries.
      const spec = model.get("spec");
      const options = { renderer: "svg", actions: false };
      drawing = await vegaEmbed(chart, { ...spec, datasets: { ...spec.datasets, ...datasets } }, options);
    } else {
      for (const [name, rows] of Object.entries(datasets)) drawing.view.data(name, rows);
      await drawing.view.resize().runAsync();
    }
    // Never shrink, so that the page stays still.
    chart.style.minHeight = `${chart.offsetHeight}px`;
  }

  let drawn = null;
  async function draw() {
    const frame = model.get("frame");
    if (frame === drawn) return; // frames that came in while we were drawing are passed over
    drawn = frame;
    const isNew = frame.state === "running" || frame.state === "done";
    if (isNew) await fill(structuredClone(frame.data));
    status.textContent = frame.status;
    code.textContent = frame.code;
    el.dataset.state = frame.state;
    status.setAttribute("aria-busy", frame.state === "waiting" || frame.state === "running");
  }

  function reportFailure(error) {
    status.textContent = `The chart could not be drawn: ${error.message}`;
    el.dataset.state = "failed";
  }

  let queue = Promise.resolve();
  const drawNext = () => (queue = queue.then(draw).catch(reportFailure));
  model.on("change:frame", drawNext);
  drawNext();
  return () => drawing?.finalize();
}

export default { render: renderExplorer };
