// Joins the `Screen` of screen.js to a notebook's widgets and kernel.

const PICTURE_SCALE = 1.5; // as in charts/style.py

// ipywidgets leaves a slider's handle without a name, and lets JupyterLab take the controls' keys.
function makeAccessible(explorer) {
  for (const control of explorer.querySelectorAll(".difkit-row :is(select, button, [tabindex]), summary")) {
    control.dataset.lmSuppressShortcuts = "true";
  }
  for (const slider of explorer.querySelectorAll(".widget-slider")) {
    const label = slider.querySelector(".widget-label").textContent;
    slider.querySelector(".noUi-handle")?.setAttribute("aria-label", label);
    slider.querySelector(".widget-readout").setAttribute("aria-label", `${label}, as a number`);
  }
}

// A restart or a shutdown closes the channel between a widget and its kernel.
function hasKernel(widget) {
  return widget.comm_live && !widget.comm?.jsServicesComm?.isDisposed;
}

// JupyterLab's Stop button reaches only a running cell, so the explorer listens for its request.
function whenInterrupted(manager, action) {
  const observer = new PerformanceObserver((requests) => {
    const address = `/kernels/${manager.kernel?.id}/interrupt`;
    if (requests.getEntries().some((request) => request.name.includes(address))) action();
  });
  observer.observe({ type: "resource" });
  return observer;
}

async function sendPicture(model, screen, frame) {
  const canvas = await screen.drawing.view.toCanvas(PICTURE_SCALE);
  const png = await new Promise((resolve) => canvas.toBlob(resolve));
  const message = { kind: "picture", caption: `${frame.positions} ${frame.status}` };
  model.send(message, undefined, [await png.arrayBuffer()]);
}

async function renderExplorer({ model, el }) {
  const carrier = await model.widget_manager.get_model(model.get("carrier_id"));
  const screen = new Screen(el, model.get("spec"), model.get("_css"));

  function checkKernel() {
    const isLive = hasKernel(carrier);
    el.classList.toggle("difkit-live", isLive); // see stand_in.py
    const explorer = el.closest(".difkit-explorer");
    if (explorer) makeAccessible(explorer);
    if (!isLive && screen.frame.state !== "failed") {
      const status = "The kernel has stopped. Run the cells above this one, and then this one.";
      screen.show({ ...screen.frame, status, state: "failed" });
    }
  }

  let hasPicture = false;
  async function showFrame() {
    const frame = JSON.parse(carrier.get("value"));
    await screen.show(frame);
    checkKernel();
    if (screen.drawn === frame && frame.state === "done" && !hasPicture && hasKernel(carrier)) {
      hasPicture = true;
      await sendPicture(model, screen, frame);
    }
  }

  carrier.on("change:value", showFrame);
  showFrame();
  checkKernel(); // at once, because an explorer stays hidden until it is known to be live
  const timer = setInterval(checkKernel, 300); // no event tells of every way a kernel can go
  const interrupts = whenInterrupted(model.widget_manager, () => model.send({ kind: "stop" }));
  return () => {
    carrier.off("change:value", showFrame);
    clearInterval(timer);
    interrupts.disconnect();
    screen.close();
  };
}

export default { render: renderExplorer };
