import json
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import difkit as dk
from difkit.simulation.identity import describe_method

DESIGN = dk.designs.harpole((200, 200))
WALD = {"Wald": dk.wald}
# Written by difkit 0.1.0. Never regenerate it: users' folders look like this.
VERSION_1 = Path(__file__).parent / "version_1"


def lines(folder):
    return (folder / "replications.jsonl").read_bytes().splitlines(keepends=True)


def test_a_version_1_folder_opens():
    study = dk.Study.load(VERSION_1)
    assert study.conditions == [{"sizes": "200:200", "focal_sd": sd} for sd in (0.5, 1.5)]
    assert [(one.design, one.number) for one in study.replications] == [(0, 0), (0, 1), (1, 0)]
    assert study.where(focal_sd=0.5).rate("Wald", "power").estimate == 7 / 12
    assert len(study.confusion) == 32


def test_a_version_1_folder_resumes(tmp_path):
    shutil.copytree(VERSION_1, tmp_path, dirs_exist_ok=True)
    grid = [dk.designs.harpole((200, 200), sd) for sd in (0.5, 1.5)]
    study = dk.simulate(grid, WALD, 2, seed=1, folder=tmp_path)
    assert study.replications[:3] == dk.Study.load(VERSION_1).replications
    assert len(study.replications) == 4
    assert lines(tmp_path)[:3] == lines(VERSION_1)[:3]
    assert len(lines(tmp_path)) == 5  # the line that was cut short stays, and is passed over


def test_a_study_killed_outright_resumes_with_nothing_lost_or_repeated(tmp_path):
    script = (
        "import sys, difkit as dk\n"
        "dk.simulate(dk.designs.harpole((200, 200)), {'Wald': dk.wald}, 10**6, folder=sys.argv[1])"
    )
    with subprocess.Popen([sys.executable, "-c", script, tmp_path]) as process:
        while not (tmp_path / "replications.jsonl").exists() or len(lines(tmp_path)) < 5:
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.02)
        process.kill()
    before = [line for line in lines(tmp_path) if line.endswith(b"\n")]
    wanted = len(before) + 3
    resumed = dk.simulate(DESIGN, WALD, wanted, folder=tmp_path)
    assert resumed.replications == dk.simulate(DESIGN, WALD, wanted).replications
    assert lines(tmp_path)[: len(before)] == before
    assert sum(line.endswith(b"}}\n") for line in lines(tmp_path)) == wanted


@pytest.mark.parametrize("cut", [1, 2, 300])
def test_a_line_cut_short_or_written_twice_counts_once(cut, tmp_path):
    dk.simulate(DESIGN, WALD, 3, folder=tmp_path)
    first, second, third = lines(tmp_path)
    (tmp_path / "replications.jsonl").write_bytes(first + second + second + third[:-cut])
    resumed = dk.simulate(DESIGN, WALD, 5, folder=tmp_path)
    assert resumed.replications == dk.simulate(DESIGN, WALD, 5).replications
    assert dk.Study.load(tmp_path).replications == resumed.replications


def test_only_what_is_missing_is_run(tmp_path):
    calls = []

    def counted(data):
        calls.append(1)
        return np.full(20, 0.5)

    for replications in (3, 5, 2):
        study = dk.simulate(DESIGN, {"m": counted}, replications, folder=tmp_path / "new/study")
        assert len(study.replications) == replications
    assert len(calls) == 5


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"design": dk.designs.harpole((200, 201))}, r"designs.0.sizes is \[200, 200\] there"),
        ({"design": dk.designs.harpole((200, 200), 1.5)}, "sds"),
        ({"design": dk.designs.harpole((200, 200), impact=0)}, "means"),
        ({"design": dk.designs.harpole((200, 200), dif_size=0.5)}, "items"),
        ({"design": DESIGN.with_dif("item20", slope=0.001)}, "items"),
        ({"design": replace(DESIGN, anchors=["item20"])}, "anchors"),
        ({"design": replace(DESIGN, model="rasch")}, "model"),
        ({"design": [DESIGN, DESIGN]}, "1 designs, not 2"),
        ({"seed": 1}, "seed is 0 there and 1 here"),
        ({"alpha": 0.01}, "alpha"),
        ({"adjust": "bh"}, "adjust"),
        ({"anchors": "select"}, "anchors"),
        ({"methods": {"Wald": dk.wald2}}, "dk.wald there and dk.wald2 here"),
        ({"methods": {"Wald": partial(dk.wald, se="sem")}}, "se='sem'"),
        ({"methods": {**WALD, "Lord": dk.lord}}, "methods"),
    ],
)
def test_a_folder_from_another_study_is_refused_and_left_alone(changes, words, tmp_path):
    dk.simulate(DESIGN, WALD, 1, folder=tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(ValueError, match=f"another study.*{words}"):
        dk.simulate(**{"design": DESIGN, "methods": WALD, **changes}, folder=tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_edited_function_is_another_method_but_a_rerun_cell_is_not():
    def defined(body, cut=1):
        namespace = {"CUT": cut}
        exec(f"{body[0]}def mine(data):\n    return {body[1]}", namespace)
        return describe_method(namespace["mine"])

    original = defined(("", "[x + CUT for x in data]"))
    assert original == defined(("# a comment\n\n", "[x + CUT for x in data]"))
    assert original != defined(("", "[x - CUT for x in data]"))
    assert original != defined(("", "[x + CUT for x in data]"), cut=2)
    nested = ("", "sum(x + CUT for x in data)")
    assert defined(nested) != defined(nested, cut=2)


def test_a_folder_that_cannot_be_read_says_why(tmp_path):
    with pytest.raises(ValueError, match=r"no readable study\.json"):
        dk.Study.load(tmp_path)
    plan = json.loads((VERSION_1 / "study.json").read_text())
    for saved, words in [({"my": "notes"}, "not written by"), ({**plan, "version": 2}, "Upgrade")]:
        (tmp_path / "study.json").write_text(json.dumps(saved))
        with pytest.raises(ValueError, match=words):
            dk.simulate(DESIGN, WALD, 1, folder=tmp_path)
