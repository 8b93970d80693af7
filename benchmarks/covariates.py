"""Rasch trees and the lasso: their speed beside psychotree, and their error rates.

python -m benchmarks.covariates speed    needs an Rscript with psychotree (--rscript)
python -m benchmarks.covariates rates    the table of docs/covariates.md, in about a minute

Times are CPU seconds on one thread, the median of five runs after one to warm up.
"""

import argparse
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from threadpoolctl import threadpool_limits

import difkit as dk
from difkit.simulation import Counts, Study

PSYCHOTREE = Path(__file__).parent / "peers/psychotree.R"
LANGUAGE = "language == 'second'"
DESIGNS = {
    "no DIF": {"dif_size": 0},
    "no DIF, 200 people": {"dif_size": 0, "people": 200},
    "no DIF, impact 1.5": {"dif_size": 0, "impact": 1.5},
    "no DIF, impact 1.5, slope ratio 2": {"dif_size": 0, "impact": 1.5, "slope_ratio": 2},
    "0.6 by language": {"by": LANGUAGE, "dif_size": 0.6},
    "1.0 by language": {"by": LANGUAGE, "dif_size": 1.0},
    "1.0 over age 50": {"by": "age > 50", "dif_size": 1.0},
}


def cpu_seconds(call: Callable[[], object]) -> float:
    times = []
    for _ in range(6):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return median(times[1:])


def speed(rscript: str) -> None:
    simulated = dk.designs.many_covariates(dif_size=1.3).sample(seed=1)
    for name, data in {"SPISA": dk.datasets.spisa(), "1,000 x 20": simulated}.items():
        with TemporaryDirectory() as folder:
            data.to_frame().to_csv(file := Path(folder, "data.csv"), index=False)
            orders = [
                "|".join([column, *values.cat.categories])
                for column, values in data.covariates.select_dtypes("category").items()
                if values.cat.ordered
            ]
            command = [rscript, PSYCHOTREE, file, str(len(data.items)), *orders]
            theirs, *leaves = subprocess.check_output(command, text=True).split()
        ours = cpu_seconds(lambda data=data: dk.rasch_tree(data, min_size=30).leaves)
        print(f"Tree, {name}: difkit {ours:.3f} s, with item tests; psychotree {theirs} s.")
        print(f"  {float(theirs) / ours:.1f} times as fast (target on SPISA: 2).")
        print(f"  Leaves {dk.rasch_tree(data).leaves['n'].tolist()} and [{', '.join(leaves)}].")
    for model, form in [("rasch", "uniform"), ("2pl", "uniform"), ("2pl", "interaction")]:
        seconds = cpu_seconds(partial(dk.lasso, simulated, model=model, form=form))
        print(f"Lasso, 1,000 x 20 x 5, {model}, {form}: {seconds:.2f} s with the refit (target 2).")


def counts(result: dk.DIFResult, with_dif: tuple[str, ...]) -> Counts:
    """Flags under the method's own default rule; and whether it found anything at all."""
    hits = len(set(result.flagged) & set(with_dif))
    found = len(result.splits if hasattr(result, "splits") else result.selected)
    return Counts(
        anything=(found > 0, 1),
        clean_flagged=(len(result.flagged) - hits, len(result.items) - len(with_dif)),
        dif_flagged=(hits, len(with_dif)),
    )


def rates(trees: int, lassos: int) -> None:
    print("design | method | failures | found anything | clean items flagged | DIF items flagged")
    for name, settings in DESIGNS.items():
        design = dk.designs.many_covariates(**settings)
        # Covariates with few values keep the lasso quick; age takes a place where it matters.
        covariates = ["group", "language", "age" if "age" in name.split() else "school"]
        lasso = partial(dk.lasso, model=design.model, covariates=covariates)
        for label, method, n in [("tree", dk.rasch_tree, trees), ("lasso", lasso, lassos)]:
            # Power needs less precision than a rate of false alarms.
            study = run(design, method, max(n // 5, 2) if settings["dif_size"] else n)
            shares = [
                "{:.3f} ({:.3f}-{:.3f})".format(*study.rate("method", outcome))
                for outcome in ("anything", "clean_flagged", "dif_flagged")
            ]
            print(name, label, len(study.failures), *shares, sep=" | ", flush=True)


def run(design: dk.Design, method: Callable[..., dk.DIFResult], replications: int) -> Study:
    def counted(data: dk.Responses) -> Counts:
        return counts(method(data), design.dif_beyond_groups)

    return dk.simulate(design, {"method": counted}, replications, seed=12, progress=False)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("target", choices=["speed", "rates"])
    parser.add_argument("--rscript", default="Rscript")
    parser.add_argument("--trees", type=int, default=200, help="data sets without DIF")
    parser.add_argument("--lassos", type=int, default=50, help="data sets without DIF")
    options = parser.parse_args()
    with threadpool_limits(1):
        if options.target == "speed":
            speed(options.rscript)
        else:
            rates(options.trees, options.lassos)


if __name__ == "__main__":
    main()
