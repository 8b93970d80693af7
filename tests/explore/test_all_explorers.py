"""What every explorer in `dk.explore.__all__` must do."""

import json
import math
import subprocess
import sys
from itertools import product

import altair as alt
import pytest

import difkit as dk
from difkit.charts.rates import rate_bars


# your_data is a form, with tests of its own.
@pytest.fixture(scope="module", params=sorted(set(dk.explore.__all__) - {"your_data"}))
def explorer(request):
    explorer = getattr(dk.explore, request.param)()
    explorer.stop()
    explorer.wait()
    return explorer


def ends(control):
    if hasattr(control, "options"):
        values = [option[1] if isinstance(option, tuple) else option for option in control.options]
        return values[0], values[-1]
    return (control.min, control.max) if hasattr(control, "min") else (False, True)


def frames(explorer, settings):
    """The data of each step, without the thread, so that a test can stop at the first."""
    for result in explorer._compute(**explorer.settings | settings):
        yield json.loads(json.dumps(explorer._draw(result).data, default=lambda x: x.tolist()))


def test_each_control_changes_the_chart(explorer):
    for name, control in explorer.controls.items():
        low, high = (frames(explorer, {name: end}) for end in ends(control))
        assert any(a != b for a, b in zip(low, high, strict=True)), name


def plots(spec):
    """Each plot of a chart, as the list of its layers, every one with its data and encoding."""
    parts = [part for key in ("hconcat", "vconcat", "concat") for part in spec.get(key, [])]
    inherited = {"data": spec.get("data")}
    return [plot for part in parts for plot in plots(inherited | part)] if parts else [layers(spec)]


def layers(spec):
    inherited = {"data": spec.get("data")}
    inner = [layer for part in spec.get("layer", []) for layer in layers(inherited | part)]
    return inner or [spec]


def unmarked(plot, data):
    """Values beyond a fixed axis that neither get an arrowhead nor leave the plot as a line."""
    marked = " ".join(layer.get("description", "") for layer in plot).replace(",", "").split()
    for axis in "xy":
        scales = [layer["encoding"].get(axis, {}).get("scale") or {} for layer in plot]
        fixed = [s["domain"] for s in scales if isinstance(s.get("domain"), list)]
        if not fixed or isinstance(fixed[0][0], str):
            continue
        low, high = min(fixed[0]) - 1e-9, max(fixed[0]) + 1e-9
        for layer in plot:
            mark = layer["mark"]
            is_line = mark["type"] in ("line", "area")
            for row in data.get(layer["data"].get("name"), []):
                beyond = [k for k in marked if row.get(k) is not None and not low <= row[k] <= high]
                for channel in (axis, f"{axis}2"):
                    value = row.get(layer["encoding"].get(channel, {}).get("field"))
                    if value is None or math.isnan(value) or low <= value <= high:
                        continue
                    if not (mark.get("clip") and (is_line or beyond)):
                        yield row


def test_no_value_is_lost_or_pinned_at_the_corners_of_the_controls(explorer):
    spec = explorer.view.spec
    assert '"clamp"' not in json.dumps(spec)
    for corner in product(*map(ends, explorer.controls.values())):
        settings = dict(zip(explorer.controls, corner, strict=True))
        data = next(frames(explorer, settings))  # the first is the roughest
        assert [row for plot in plots(spec) for row in unmarked(plot, data)] == [], settings


def test_the_check_of_the_corners_finds_an_unmarked_value():
    (plot,) = plots(rate_bars(alt.NamedData("bars"), "Title", "Meaning", top=0.25).to_dict())
    data = {"bars": [{"method": "m", "estimate": 0.77, "low": 0.7, "high": 0.8}]}
    assert not list(unmarked(plot, data))
    assert list(unmarked([layer for layer in plot if "description" not in layer], data))


def test_presets_lie_within_their_controls(explorer):
    for label, values in explorer.presets.items():
        explorer.buttons[label].click()
        assert values.items() <= explorer.settings.items()


def test_the_opening_state_has_a_picture(explorer):
    explorer.buttons["Reset"].click()
    assert explorer.picture().startswith(b"\x89PNG")


def test_importing_an_explorers_file_does_not_hide_its_function():
    code = (
        "from difkit.explore.wald_ellipse import ellipse_rows; import difkit as dk;"
        "print(type(dk.explore.wald_ellipse).__name__)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "function"
