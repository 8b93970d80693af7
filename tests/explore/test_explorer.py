from threading import Event

import altair as alt
import numpy as np
import pytest

from difkit.charts import finish
from difkit.explore.controls import slider
from difkit.explore.explorer import Explorer, Frame


def echo(x, y, seed):
    yield Frame({"points": [{"x": x}]}, f"{x} {y} {seed}")


def explorer_of(compute):
    return Explorer(
        controls={"x": slider("Across", 1, 0, 9, 1), "y": slider("Up", 2, 0, 9, 1)},
        chart=finish(alt.Chart(alt.NamedData("points")).mark_point().encode(x="x:Q"), "Points."),
        compute=compute,
        code=lambda x, y, seed: f"x = {x}",
        presets={"Far": {"x": 9}},
        seed=1,
    )


def test_a_move_sends_new_data_and_code_but_no_new_chart():
    explorer = explorer_of(echo)
    explorer.wait()
    changed = set()
    for widget in explorer.view, explorer.view.carrier:
        widget.observe(lambda change: changed.add(change.owner))
    explorer.controls["x"].value = 5
    explorer.wait()
    assert changed == {explorer.view.carrier}
    assert explorer.view.frame == {
        "data": {"points": [{"x": 5}]},
        "status": "5 2 1",
        "code": "x = 5",
        "state": "done",
        "positions": "Across: 5. Up: 2.",
    }


def test_only_new_draws_and_reset_change_the_seed():
    explorer = explorer_of(echo).set(y=7)
    for button, status in [("New draws", "1 7 2"), ("Far", "9 2 2"), ("Reset", "1 2 1")]:
        explorer.buttons[button].click()
        assert explorer.wait().status == status


def test_results_stream_and_a_move_drops_stale_work():
    steps, showing, moved = [], Event(), Event()

    def slow(x, y, seed):
        for step in range(5):
            steps.append((x, step))
            yield Frame({}, f"x {x}, step {step}")
            showing.set()
            moved.wait()

    explorer = explorer_of(slow)
    showing.wait()
    assert explorer.view.frame["status"] == "x 1, step 0"
    explorer.set(x=2).set(x=3)
    assert explorer.view.frame["state"] == "waiting"
    shown = []
    explorer.view.carrier.observe(lambda _: shown.append(explorer.view.frame["status"]), "value")
    moved.set()
    assert explorer.wait().status == "x 3, step 4"
    assert steps == [(1, 0), (1, 1), *[(3, step) for step in range(5)]]
    assert all(status.startswith("x 3") for status in shown)


def test_a_failure_is_shown_in_words_and_the_next_move_works():
    def fragile(x, y, seed):
        if x == 0:
            raise ValueError("Nobody is left; pass another group.")
        yield from echo(x, y, seed)

    explorer = explorer_of(fragile).set(x=0)
    with pytest.raises(ValueError, match="Nobody"):
        explorer.wait()
    assert explorer.view.frame["state"] == "failed"
    assert "no result: Nobody is left. Try others." in explorer.view.frame["status"]
    assert explorer.set(x=4).wait().status == "4 2 1"


def test_numpy_values_and_nan_reach_the_browser_as_json():
    def odd(**settings):
        yield Frame({"points": [{"x": np.int64(1)}, {"x": np.nan}, {"x": np.float32("inf")}]}, "")

    explorer = explorer_of(odd)
    explorer.wait()
    assert explorer.view.frame["data"] == {"points": [{"x": 1}, {"x": None}, {"x": None}]}


def test_an_unknown_control_is_named():
    with pytest.raises(ValueError, match=r"'z'.*x, y"):
        explorer_of(echo).set(z=1)


def test_stopping_keeps_the_result_so_far_and_the_next_move_runs_to_its_end():
    def endless(x, y, seed):
        while x == 1:
            yield Frame({}, "So far.")
        yield Frame({}, "Finished.")

    explorer = explorer_of(endless)
    explorer.stop()
    assert explorer.wait().status == "Stopped. So far."
    assert explorer.set(x=2).wait().status == "Finished."
