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
  // Each copy of Vega numbers its clip paths from one, so each chart needs its own space of ids.
  const shadow = chart.attachShadow({ mode: "open" });
  addPart(shadow, "style", "style").textContent = model.get("_css");
  const canvas = addPart(shadow, "div", "drawing");
  const carrier = await model.widget_manager.get_model(model.get("carrier_id"));

  let drawing = null;
  async function fill(datasets) {
    if (drawing === null) {
      // Not sooner, because Vega cannot lay out a legend that has no entries.
      const spec = model.get("spec");
      const options = { renderer: "svg", actions: false };
      drawing = await vegaEmbed(canvas, { ...spec, datasets: { ...spec.datasets, ...datasets } }, options);
    } else {
      for (const [name, rows] of Object.entries(datasets)) drawing.view.data(name, rows);
      await drawing.view.resize().runAsync();
    }
    // Never shrink, so that the page stays still.
    chart.style.minHeight = `${chart.offsetHeight}px`;
  }

  let drawn = null;
  async function draw() {
    if (carrier.get("value") === drawn) return; // frames that came in meanwhile are passed over
    drawn = carrier.get("value");
    const frame = JSON.parse(drawn);
    const isNew = frame.state === "running" || frame.state === "done";
    if (isNew) await fill(frame.data);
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
  carrier.on("change:value", drawNext);
  drawNext();
  return () => {
    carrier.off("change:value", drawNext);
    drawing?.finalize();
  };
}

export default { render: renderExplorer };
