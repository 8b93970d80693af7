"""The loop that all explorers share: a control moves, a computation runs, a chart is redrawn."""

import json
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from threading import Lock
from typing import Any

import altair as alt
import ipywidgets as widgets

from difkit.basics.notebook import notebook_shell
from difkit.charts import style
from difkit.explore.stand_in import HOW_TO_START, StandIn
from difkit.explore.view import View

SECONDS_BETWEEN_FRAMES = 0.2  # on one core, drawing more often would starve the computation


@dataclass(frozen=True)
class Frame:
    """What is on screen: rows for each of the chart's named data sets, and a sentence."""

    data: Mapping[str, Sequence[Mapping[str, Any]]]
    status: str


class Explorer(widgets.VBox):
    """Controls above a live chart. Make it the last line of a notebook cell.

    When a control moves, `compute` runs on a thread of its own. Its first result, its last and a
    few between are drawn. The next move drops it at its next `yield`.

    Arguments:
        controls: each setting's widget, by name. See `slider` and `choice` in controls.py.
        chart: a finished chart whose data are `alt.NamedData`.
        compute: a generator that gets the settings by name, and yields its result so far after each
            small step, or just once.
        code: a function of the settings that gives the lines which reproduce the screen.
        draw: turns a result into a `Frame`. Leave it out if `compute` yields frames.
        presets: for each button's label, the settings that differ from the opening ones.
        seed: if given, it is passed with the settings, and a "New draws" button changes it.
        with_new_draws: settings that go with that button, such as hiding a game's solution.

    >>> def compute(x):
    ...     yield Frame({"points": [{"x": x}]}, f"x is {x}.")
    >>> chart = alt.Chart(alt.NamedData("points")).mark_point().encode(x="x:Q")
    >>> explorer = Explorer(
    ...     controls={"x": widgets.IntSlider(1, description="Position")},
    ...     chart=style.finish(chart, "One point."),
    ...     compute=compute,
    ...     code=lambda x: f"x = {x}",
    ... )
    >>> explorer.set(x=7).wait().status
    'x is 7.'
    """

    def __init__(
        self,
        *,
        controls: Mapping[str, widgets.ValueWidget],
        chart: alt.TopLevelMixin,
        compute: Callable[..., Iterable[Any]],
        code: Callable[..., str],
        draw: Callable[[Any], Frame] = lambda frame: frame,
        presets: Mapping[str, Mapping[str, Any]] | None = None,
        seed: int | None = None,
        with_new_draws: Mapping[str, Any] | None = None,
    ) -> None:
        self.controls, self.seed = controls, seed
        self.chart: Any = chart
        self._compute, self._code, self._draw = compute, code, draw
        self._opening = self.settings
        self._worker = ThreadPoolExecutor(max_workers=1)
        self._lock = Lock()
        self._latest_run = 0
        self._stopped_run = 0
        self._with_new_draws = with_new_draws or {}
        self._moving_several = False
        self._job: Future[Frame | None]

        self.presets = presets or {}
        actions: dict[str, Callable[[], Any]]
        actions = {label: partial(self._show_preset, label) for label in self.presets}
        if seed is not None:
            actions["New draws"] = self._draw_again
        actions["Reset"] = partial(self.set, **self._opening)
        self.buttons = {label: _button(label, action) for label, action in actions.items()}
        self.view = View(spec=chart.to_dict(), frame={"data": {}, "status": "Working…", "code": ""})
        super().__init__([_row(controls.values()), _row(self.buttons.values()), self.view])
        self.add_class("difkit-explorer")
        self._stand_ins: list[StandIn] = []
        self.view.on_msg(self._hear)

        for control in controls.values():
            control.observe(self._restart, "value")
        self._restart()

    @property
    def settings(self) -> dict[str, Any]:
        """Each control's value, and the seed if there is one."""
        values = {name: _rounded(control.value) for name, control in self.controls.items()}
        return values if self.seed is None else values | {"seed": self.seed}

    def set(self, seed: int | None = None, **values: Any) -> Explorer:
        """Move several controls, and compute once."""
        if unknown := sorted(values.keys() - self.controls.keys()):
            raise ValueError(f"No control is named {unknown[0]!r}: use {', '.join(self.controls)}.")
        self._moving_several = True
        try:
            for name, value in values.items():
                self.controls[name].value = value
            self.seed = self.seed if seed is None else seed
        finally:
            self._moving_several = False
            self._restart()
        return self

    def wait(self) -> Frame:
        """The finished frame of the present settings. A failure is raised here as well as shown."""
        try:
            while (frame := self._job.result()) is None:  # a later move overtook that job
                pass
        except KeyboardInterrupt:
            self.stop()
            raise
        return frame

    def stop(self) -> None:
        """End the present computation after its next step, and keep what it has found so far."""
        self._stopped_run = self._latest_run

    def positions(self) -> str:
        """Where the controls stand, in words."""
        return " ".join(
            f"{control.description}: {getattr(control, 'label', _rounded(control.value))}."
            for control in self.controls.values()
        )

    def picture(self) -> bytes:
        """A PNG of the finished chart, to stand in where no kernel runs."""
        frame = self.wait()
        title = style.heading(HOW_TO_START, [self.positions(), frame.status])
        title.offset = 16
        return style.picture(self.chart.properties(datasets=_as_json(frame.data), title=title))

    def __repr__(self) -> str:
        return f"Explorer. {self.chart.description}"

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        if notebook_shell():
            self._stand_ins.append(StandIn(self.chart.description))
        return super()._repr_mimebundle_(**kwargs)

    def _hear(self, _view: View, message: dict[str, Any], buffers: list[bytes]) -> None:
        """The browser sends a picture of a finished frame, or says that Stop was pressed."""
        if message["kind"] == "stop":
            self.stop()
        elif message["kind"] == "picture":
            for stand_in in self._stand_ins:
                stand_in.show(buffers[0], message["caption"])

    def _show_preset(self, label: str) -> None:
        # A preset means the same whatever was moved before it, and keeps the present draws.
        self.set(**{**self._opening, **self.presets[label], "seed": self.seed})

    def _draw_again(self) -> None:
        self.set(seed=(self.seed or 0) + 1, **self._with_new_draws)

    def _restart(self, _change: Any = None) -> None:
        if self._moving_several:
            return
        with self._lock:
            self._latest_run += 1
            self._job = self._worker.submit(self._run, self._latest_run, self.settings)
            self.view.frame = self.view.frame | {"state": "waiting"}

    def _run(self, run: int, settings: dict[str, Any]) -> Frame | None:
        """Compute on the worker's thread, so that the next move can interrupt."""
        if run != self._latest_run:
            return None
        code, next_frame = "", 0.0
        try:
            code = self._code(**settings)
            for result in self._compute(**settings):
                if run != self._latest_run:
                    return None
                if run == self._stopped_run:
                    break
                if time.monotonic() >= next_frame:
                    self._show(run, self._draw(result), code, "running")
                    next_frame = time.monotonic() + SECONDS_BETWEEN_FRAMES
            frame = self._draw(result)
            if run == self._stopped_run:
                frame = Frame(frame.data, f"Stopped. {frame.status}")
            self._show(run, frame, code, "done")
        except Exception as error:  # nobody would see an exception on this thread
            words = f"These settings gave no result: {without_remedy(str(error))}. Try others."
            self._show(run, Frame({}, words), code, "failed")
            raise
        return frame

    def _show(self, run: int, frame: Frame, code: str, state: str) -> None:
        message = {"data": _as_json(frame.data), "status": frame.status, "code": code}
        with self._lock:
            if run == self._latest_run:
                self.view.frame = message | {"state": state, "positions": self.positions()}


def without_remedy(reason: str) -> str:
    """The library says "cause; remedy", but an explorer has no control for the remedy."""
    return reason.split(";")[0].rstrip(".")


def _rounded(value: Any) -> Any:
    """A slider's 0.3 can arrive as 0.30000000000000004, and its 0 as -0.0."""
    return round(value, 9) + 0.0 if isinstance(value, float) else value


def _as_json(data: Any) -> Any:
    """JSON has no NaN or infinity. They become null, which a chart leaves undrawn."""
    return json.loads(json.dumps(data, default=lambda x: x.tolist()), parse_constant=lambda _: None)


def _button(label: str, action: Callable[[], Any]) -> widgets.Button:
    button = widgets.Button(description=label, layout={"width": "auto"})
    button.on_click(lambda _button: action())
    return button


def _row(children: Iterable[widgets.Widget]) -> widgets.Box:
    return widgets.Box(list(children)).add_class("difkit-row")
