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
from difkit.simulation import Counts, identity, runner

DESIGN = dk.designs.harpole((200, 200))
WALD = {"Wald": dk.wald}
# Written by difkit 0.1.0. Never regenerate it: users' folders look like this.
VERSION_1 = Path(__file__).parent / "version_1"


def lines(folder):
    return (folder / "replications.jsonl").read_bytes().splitlines(keepends=True)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def test_a_version_1_folder_opens():
    study = dk.Study.load(VERSION_1)
    assert study.conditions == [{"sizes": "200:200", "focal_sd": sd} for sd in (0.5, 1.5)]
    assert [(one.design, one.number) for one in study.replications] == [(0, 0), (0, 1), (1, 0)]
    assert study.where(focal_sd=0.5).rate("Wald", "power").estimate == 7 / 12
    assert len(study.confusion) == 32


def test_a_version_1_folder_is_kept_and_not_extended(tmp_path):
    shutil.copytree(VERSION_1, tmp_path, dirs_exist_ok=True)
    grid = [dk.designs.harpole((200, 200), sd) for sd in (0.5, 1.5)]
    with pytest.raises(ValueError, match=r"did not record.*Study\.load still opens it"):
        dk.simulate(grid, WALD, 2, seed=1, folder=tmp_path)
    assert contents(tmp_path) == contents(VERSION_1)


def test_a_version_2_folder_opens():
    study = dk.Study.load(VERSION_1.with_name("version_2"))
    assert study.summary.groupby("method")["replications"].max().to_dict() == {"Mine": 2, "Wald": 2}
    assert study.failures.empty  # the later lines hold the retries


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
    assert len(calls) == 5 + 2 * runner.RECHECKED  # the two later calls check what is saved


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
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=f"another study.*{words}"):
        dk.simulate(**{"design": DESIGN, "methods": WALD, **changes}, folder=tmp_path)
    assert contents(tmp_path) == before


def test_failures_are_retried_and_nothing_else(tmp_path):
    def mine(data):
        return np.full(20, 0.5) if data.answers[0, 0] else forgotten(data)  # noqa: F821

    def run(folder):
        return dk.simulate(DESIGN, {"Mine": mine, **WALD}, 12, folder=folder)

    failed = len(run(tmp_path).failures)
    assert 0 < failed < 12
    run(tmp_path)
    assert len(lines(tmp_path)) == 12  # the same failure is not saved twice
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(globals(), "forgotten", lambda data: np.full(20, 0.01))
        mended, fresh = run(tmp_path), run(None)
    assert len(lines(tmp_path)) == 12 + failed
    assert mended.summary.equals(fresh.summary)
    assert dk.Study.load(tmp_path).replications == fresh.replications


def test_a_method_that_never_worked_may_be_rewritten(tmp_path):
    with pytest.warns(UserWarning, match="failed on all"):
        dk.simulate(DESIGN, {"Mine": lambda data: data.typo, **WALD}, 2, folder=tmp_path)
    assert dk.simulate(DESIGN, {"Mine": dk.lord, **WALD}, 2, folder=tmp_path).failures.empty
    with pytest.raises(ValueError, match=r"dk\.lord there"):
        dk.simulate(DESIGN, {"Mine": dk.wald2, **WALD}, 2, folder=tmp_path)


def test_a_changed_list_is_named(tmp_path):
    trusted = ["item17", "item18"]
    methods = {"m": lambda data: dk.wald(data, trusted, "2pl")}
    dk.simulate(DESIGN, methods, 1, folder=tmp_path)
    trusted[0] = "item19"
    with pytest.raises(ValueError, match="the method 'm' has changed in trusted"):
        dk.simulate(DESIGN, methods, 1, folder=tmp_path)


def test_a_changed_file_that_a_method_reads_is_noticed(tmp_path):
    setting = tmp_path / "p.txt"
    methods = {"m": lambda data: np.full(20, float(setting.read_text()))}
    setting.write_text("0.5")
    dk.simulate(DESIGN, methods, 2, folder=tmp_path / "study")
    setting.write_text("0.01")
    with pytest.raises(ValueError, match="'m' no longer gives"):
        dk.simulate(DESIGN, methods, 3, folder=tmp_path / "study")


def test_a_method_with_unseeded_draws_resumes(tmp_path):
    def noisy(data):
        return Counts(noise=(np.random.default_rng().uniform(0, 1e6), 10**6))

    first = dk.simulate(DESIGN, {"m": noisy}, 2, folder=tmp_path)
    resumed = dk.simulate(DESIGN, {"m": noisy}, 3, folder=tmp_path)
    assert resumed.replications[:2] == first.replications


def test_an_upgrade_of_the_methods_is_noticed_but_line_endings_and_charts_are_not(
    tmp_path, monkeypatch
):
    dk.simulate(DESIGN, WALD, 1, folder=tmp_path / "study")
    copy = tmp_path / "difkit"
    shutil.copytree(Path(dk.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(identity, "__file__", str(copy / "simulation/identity.py"))
    monkeypatch.setattr(runner, "describe_difkit", identity.describe_difkit.__wrapped__)
    wald = copy / "methods/wald.py"
    wald.write_text(wald.read_text("utf-8"), "utf-8", newline="\r\n")
    (copy / "charts/new.py").write_text("WIDTH = 1")
    assert len(dk.simulate(DESIGN, WALD, 2, folder=tmp_path / "study").replications) == 2
    wald.write_text(wald.read_text("utf-8") + "LIMIT = 1", "utf-8")
    with pytest.raises(ValueError, match="another version of difkit"):
        dk.simulate(DESIGN, WALD, 2, folder=tmp_path / "study")


def test_a_folder_in_use_is_refused(tmp_path):
    script = (
        "import sys, difkit as dk\n"
        "def waits(data): print(flush=True); sys.stdin.read(); return [0.5] * 20\n"
        "dk.simulate(dk.designs.harpole((200, 200)), {'Wald': waits}, 1, folder=sys.argv[1])"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], **pipes) as other:
        other.stdout.readline()
        with pytest.raises(ValueError, match="running in"):
            dk.simulate(DESIGN, WALD, 1, folder=tmp_path)
    assert (other.returncode, len(lines(tmp_path))) == (0, 1)


def test_a_change_too_small_to_show_in_one_data_set_is_another_design(tmp_path):
    def run(size):
        design = replace(dk.designs.many_covariates(100, dif_size=size), condition={})
        dk.simulate(design, {"m": dk.mantel_haenszel}, 1, folder=tmp_path)

    run(0.8)
    with pytest.raises(ValueError, match="effects"):
        run(0.800001)


def test_a_folder_that_cannot_be_read_says_why(tmp_path):
    with pytest.raises(ValueError, match=r"no readable study\.json"):
        dk.Study.load(tmp_path)
    plan = json.loads((VERSION_1 / "study.json").read_text())
    for saved, words in [({"my": "notes"}, "not written by"), ({**plan, "version": 3}, "Upgrade")]:
        (tmp_path / "study.json").write_text(json.dumps(saved))
        with pytest.raises(ValueError, match=words):
            dk.simulate(DESIGN, WALD, 1, folder=tmp_path)
