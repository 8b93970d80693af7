"""Run one reproduction and write its tables: python -m reproduce harpole --workers 2."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import difkit as dk
from reproduce import carroll_tables, harpole_tables
from reproduce.studies import EXPERIMENTS

ROOT = Path(__file__).resolve().parent.parent


class Command(NamedTuple):
    experiments: tuple[str, ...]
    replications: int
    tables: Callable[..., harpole_tables.Tables]


def _follow_up(name: str, replications: int) -> Command:
    return Command((name,), replications, lambda study: {name: carroll_tables.rates(study)})


COMMANDS = {
    "harpole": Command(("harpole",), 1000, harpole_tables.harpole),
    "harpole_nuts": Command(("harpole_nuts",), 20, harpole_tables.nuts),
    "standard_errors": Command(("standard_errors",), 200, harpole_tables.standard_errors),
    "latent_sd": Command(("latent_sd",), 200, harpole_tables.latent_sd),
    "carroll": Command(("carroll_three", "carroll_six"), 500, carroll_tables.carroll),
    "selected_anchors": _follow_up("selected_anchors", 5),
    "both_directions": _follow_up("both_directions", 10),
    "twelve_groups": _follow_up("twelve_groups", 20),
}


def write_checks(study: dk.Study, path: Path) -> None:
    """Keep two replications whole, for the test that reruns them: the first and the last."""
    kept = [
        {
            "design": one.design,
            "replication": one.number,
            "outcomes": {method: dict(outcomes) for method, outcomes in one.outcomes.items()},
            "failures": one.failures,
        }
        for one in (study.replications[0], study.replications[-1])
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(one) + "\n" for one in kept), encoding="utf-8")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m reproduce", description=__doc__)
    parser.add_argument("name", choices=COMMANDS)
    parser.add_argument("--replications", type=int, help="for each condition")
    parser.add_argument("--workers", type=int, default=-1, help="by default, one for each core")
    parser.add_argument("--runs", type=Path, default=ROOT / "build/runs", help="to resume from")
    parser.add_argument("--tables", type=Path, default=ROOT / "data/simulations")
    options = parser.parse_args(arguments)
    command, studies = COMMANDS[options.name], []
    for name in command.experiments:
        experiment = EXPERIMENTS[name]
        study = dk.simulate(
            experiment.designs,
            experiment.methods,
            command.replications if options.replications is None else options.replications,
            experiment.seeds,
            anchors=experiment.anchors,
            workers=options.workers,
            folder=options.runs / name,
        )
        write_checks(study, options.tables / "checks" / f"{name}.jsonl")
        studies.append(study)
    for name, table in command.tables(*studies).items():
        table.round(4).to_csv(options.tables / f"{name}.csv", index=False)
        print(f"Wrote {options.tables / name}.csv")


if __name__ == "__main__":
    main()
