// An explorer's chart, status line and code, in a notebook or on a page of the reading edition.
// The chart is drawn once for each width of the page. After that only its data are swapped.
// Python bundles this file with `vegaEmbed`, so that it needs no network.

const SMALLEST_SCALE = 0.85; // a chart may shrink this much before it is laid out anew
const NARROWEST_PLOT = 130; // in pixels
const LETTER_WIDTH = 6.2;

function addPart(parent, tag, name) {
  const part = parent.appendChild(document.createElement(tag));
  part.className = `difkit-${name}`;
  return part;
}

// A copy of a spec, with `change` applied to it and to every chart inside it.
function changed(spec, change) {
  const copy = { ...spec };
  for (const key of ["hconcat", "vconcat", "concat", "layer"]) {
    if (copy[key]) copy[key] = copy[key].map((part) => changed(part, change));
  }
  return change(copy);
}

// Panels that stood side by side now stand one above the other.
function stacked(spec) {
  return changed(spec, ({ hconcat, ...chart }) => {
    if (hconcat) return { ...chart, vconcat: hconcat };
    return chart.concat ? { ...chart, columns: 1 } : chart;
  });
}

function wrapped(text, room) {
  const line = new RegExp(`\\S.{0,${Math.floor(room / LETTER_WIDTH)}}(?=\\s|$)`, "g");
  return [text].flat().flatMap((sentence) => sentence.match(line) ?? []);
}

// Titles wrap, legends become lists, and the labels to the right of a plot move into it.
function compact(spec, room) {
  const legend = { ...spec.config?.legend, direction: "vertical" };
  return changed({ ...spec, config: { ...spec.config, legend } }, (chart) => {
    if (chart.title?.text) {
      chart.title = { ...chart.title, text: wrapped(chart.title.text, 0.8 * room) };
      if (chart.title.subtitle) chart.title.subtitle = wrapped(chart.title.subtitle, room);
    }
    if (chart.encoding?.x?.value === "width" && chart.mark.align === "left") {
      chart.mark = { ...chart.mark, align: "right", dx: -8, fontSize: 12 };
    }
    return chart;
  });
}

// The widest plots lose `excess` pixels, and no other plot stays wider than they are.
function narrowed(spec, excess) {
  const widths = [];
  changed(spec, (chart) => {
    if (chart.width > 0) widths.push(chart.width);
    return chart;
  });
  const widest = Math.max(Math.max(...widths) - excess, NARROWEST_PLOT);
  return changed(spec, (chart) => (chart.width > widest ? { ...chart, width: widest } : chart));
}

class Screen {
  constructor(element, spec, css) {
    this.element = element;
    this.spec = spec;
    element.classList.add("difkit-view");
    this.chart = addPart(element, "div", "chart");
    this.status = addPart(element, "p", "status");
    this.status.setAttribute("role", "status");
    this.folder = addPart(element, "details", "folder");
    addPart(this.folder, "summary", "summary").textContent = "The code that gives this result";
    this.code = addPart(this.folder, "pre", "code");
    // Each copy of Vega numbers its clip paths from one, so each chart needs its own space of ids.
    const shadow = this.chart.attachShadow({ mode: "open" });
    addPart(shadow, "style", "style").textContent = css;
    this.canvas = addPart(shadow, "div", "drawing");
    this.queue = Promise.resolve();
    this.resizing = new ResizeObserver(() => this.frame && this.show(this.frame));
    this.resizing.observe(element);
  }

  // Frames that arrive while one is being drawn are passed over, except for the last.
  show(frame) {
    this.frame = frame;
    this.queue = this.queue.then(() => this.#draw()).catch((error) => this.#report(error));
    return this.queue;
  }

  close() {
    this.resizing.disconnect();
    this.drawing?.finalize();
  }

  async #draw() {
    const frame = this.frame;
    const room = this.element.clientWidth;
    const isResized = room > 0 && Math.abs(room - this.room) > 20;
    if (frame === this.drawn && !isResized) return;
    this.drawn = frame;
    if (frame.state === "running" || frame.state === "done") {
      // Not sooner, because Vega cannot lay out a legend that has no entries.
      if (!this.drawing || isResized) await this.#layOut(frame.data, room);
      else await this.#swap(frame.data);
      // Never shrink, so that the page stays still.
      this.chart.style.minHeight = `${this.chart.offsetHeight}px`;
    }
    this.status.textContent = frame.status;
    this.code.textContent = frame.code;
    this.element.dataset.state = frame.state;
    this.status.setAttribute("aria-busy", frame.state === "waiting" || frame.state === "running");
  }

  async #layOut(data, room) {
    this.room = room;
    this.chart.style.minHeight = "";
    const layouts = [
      stacked,
      (spec) => compact(spec, room - 20),
      (spec, width) => narrowed(spec, width - room),
      (spec, width) => narrowed(spec, width - room),
    ];
    let spec = this.spec;
    let width = await this.#embed(spec, data);
    for (const next of layouts) {
      if (room === 0 || width * SMALLEST_SCALE <= room) break; // a hidden page has no width yet
      spec = next(spec, width);
      width = await this.#embed(spec, data);
    }
  }

  async #embed(spec, data) {
    this.drawing?.finalize();
    const datasets = { ...spec.datasets, ...structuredClone(data) };
    const options = { renderer: "svg", actions: false };
    this.drawing = await vegaEmbed(this.canvas, { ...spec, datasets }, options);
    return Number(this.canvas.querySelector("svg").getAttribute("width"));
  }

  async #swap(data) {
    for (const [name, rows] of Object.entries(data)) this.drawing.view.data(name, structuredClone(rows));
    await this.drawing.view.resize().runAsync();
  }

  #report(error) {
    this.status.textContent = `The chart could not be drawn: ${error.message}`;
    this.element.dataset.state = "failed";
  }
}
