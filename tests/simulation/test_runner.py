import os
import tracemalloc

import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster

import difkit as dk
from difkit.simulation import Counts, replicate
from difkit.simulation.runner import PATIENCE

DESIGN = dk.designs.harpole((200, 200))
GRID = [DESIGN, dk.designs.harpole((200, 100, 100), 1.5)]
WALD = {"Wald": dk.wald}


def local_methods():
    """As in a notebook: functions that no worker can import."""
    here = os.getpid()
    return WALD | {
        "own": lambda data: data.answers.mean(axis=0) / 5,
        "where": lambda data: Counts(elsewhere=(os.getpid() != here, 1)),
    }


def assert_same_but_elsewhere(study, serial):
    assert (
        study.rate("where", "elsewhere").estimate,
        serial.rate("where", "elsewhere").estimate,
    ) == (1, 0)
    assert study.summary.query("method != 'where'").equals(
        serial.summary.query("method != 'where'")
    )
    assert study.bias.equals(serial.bias)


def test_simulate_is_replicate_in_a_loop():
    study = dk.simulate(DESIGN, WALD, 3, seed=4)
    assert study.replications == [replicate(DESIGN, WALD, 4, number) for number in range(3)]


def test_two_workers_give_the_results_of_one(tmp_path):
    methods = local_methods()
    parallel = dk.simulate(GRID, methods, 8, seed=1, workers=2, folder=tmp_path)
    assert_same_but_elsewhere(parallel, dk.simulate(GRID, methods, 8, seed=1))
    assert dk.Study.load(tmp_path).replications == parallel.replications


def test_a_dask_cluster_gives_the_results_of_one_worker(tmp_path):
    methods = local_methods()
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster),
        joblib.parallel_config(backend="dask"),
    ):
        on_cluster = dk.simulate(GRID, methods, 8, seed=1, folder=tmp_path / "study")
    assert_same_but_elsewhere(on_cluster, dk.simulate(GRID, methods, 8, seed=1))
    assert dk.Study.load(tmp_path / "study").replications == on_cluster.replications


def test_the_wald_test_keeps_its_levels():
    study = dk.simulate(dk.designs.harpole(), WALD, 150, seed=1)
    for outcome, level in {"type_1_error": 0.05, "type_1_error_either": 0.0975}.items():
        assert study.rate("Wald", outcome).estimate == pytest.approx(level, abs=0.02)


def test_one_failed_replication_does_not_stop_the_rest():
    awkward = DESIGN.sample((0, 2)).answers

    def fragile(data):
        if (data.answers == awkward).all():
            raise ZeroDivisionError("an empty cell")
        return np.full(20, 0.5)

    study = dk.simulate(DESIGN, {"fragile": fragile, **WALD}, 5)
    assert study.failures.values.tolist() == [["fragile", 2, "ZeroDivisionError: an empty cell"]]
    assert study.summary.groupby("method")["replications"].max().to_dict() == {
        "Wald": 5,
        "fragile": 4,
    }


@pytest.mark.parametrize("replications", [1, 5, 10**6])
def test_a_typo_stops_the_study_early_and_frees_its_folder(replications, tmp_path):
    calls = []

    def typo(data):
        calls.append(1)
        return data.anwsers

    with pytest.raises(ValueError, match=r"'mine' failed on all .* no attribute 'anwsers'"):
        dk.simulate(DESIGN, {"mine": typo}, replications, folder=tmp_path)
    assert len(calls) == min(replications, PATIENCE)
    assert len(dk.simulate(DESIGN, {"mine": dk.wald}, 1, folder=tmp_path).replications) == 1


def test_a_typo_beside_a_sound_method_warns_and_stays_in_the_table():
    with pytest.warns(UserWarning, match="'mine' failed on all 3 data sets"):
        study = dk.simulate(DESIGN, {"mine": lambda data: data.anwsers, **WALD}, 3)
    mine = study.summary.query("method == 'mine'")
    assert mine["estimate"].isna().all()
    assert mine[["replications", "failures"]].values.tolist() == [[0, 3], [0, 3]]
    assert study.rate("Wald", "power").estimate > 0


def test_a_finished_data_set_is_not_kept():
    design, held = dk.designs.harpole((2000, 2000)), []
    result = dk.wald(design.sample(1), design.anchors, "2pl")
    for replications in (5, 20, 120):
        tracemalloc.start()
        dk.simulate(design, {"Wald": lambda data: result}, replications)
        held.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert (held[2] - held[1]) / 100 < 2000  # bytes; the answers alone take 80,000


def test_the_progress_bar(capsys):
    dk.simulate(GRID, WALD, 2, progress=True)
    assert "/4" in "".join(capsys.readouterr())
    dk.simulate(GRID, WALD, 2, progress=False)
    assert not "".join(capsys.readouterr())


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"design": dk.designs.harpole}, r"dk\.Design"),
        ({"design": []}, r"dk\.Design"),
        ({"design": DESIGN.sample(1)}, r"dk\.Design"),
        (
            {"design": [dk.Design(sizes=(9, 9), items=DESIGN.items, condition={"method": 1})]},
            "Rename",
        ),
        ({"methods": dk.wald}, "must name"),
        ({"methods": {}}, "must name"),
        ({"methods": {"Wald": "wald"}}, "must be a function"),
        ({"replications": 0}, "replications=0"),
        ({"replications": 2.5}, "replications=2.5"),
        ({"seed": None}, "seed=None"),
        ({"seed": -1}, "seed=-1"),
        ({"seed": [1, 2]}, "one for each design"),
        ({"anchors": ["item17"]}, "in the design"),
        ({"anchors": "selected"}, "'select'"),
        ({"alpha": 5}, "alpha=5"),
        ({"adjust": "fdr"}, "adjust='fdr'"),
        ({"workers": 0}, "workers=0"),
    ],
)
def test_bad_arguments_are_refused_before_anything_is_saved(changes, words, tmp_path):
    with pytest.raises((TypeError, ValueError), match=words):
        dk.simulate(**{"design": DESIGN, "methods": WALD, **changes}, folder=tmp_path)
    assert not any(tmp_path.iterdir())
