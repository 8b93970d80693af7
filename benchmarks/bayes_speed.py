"""CPU time of the Bayesian MIMIC model, summed over Python and all of Stan's processes.

    python benchmarks/bayes_speed.py [--published]

--published also runs the per-person program as Harpole did, which takes several minutes.
"""

import os
import resource
import sys

import arviz_stats  # noqa: F401 (imported now, so that no fit is charged for it)
import cmdstanpy  # noqa: F401

import difkit as dk
from difkit.bayes.compile import executable
from difkit.bayes.engines import plan
from difkit.bayes.sampling import Settings


def timed(label, data, *arguments, **options):
    start = sum(os.times()[:4])
    result = dk.bayesian_mimic(data, *arguments, progress=False, **options)
    seconds, fits = sum(os.times()[:4]) - start, (result.fit, result.equal_slopes_model)
    nuts = plan("nuts", fits[0].sampler.program, options.get("draws"), None, Settings())
    expected = nuts.expected_seconds([fit.peak for fit in fits])
    found = result.diagnostics
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{label}: {seconds:.1f} s by {fits[0].sampler.engine} (NUTS was reckoned at "
        f"{expected:.0f} s), bulk ESS {found['ess_bulk'].min():.0f}, R-hat "
        f"{found['r_hat'].max():.3f}, attempts {found['attempts'].tolist()}, {megabytes:.0f} MB",
        flush=True,
    )
    return result


def main():
    executable("mimic_marginal")
    design = dk.designs.harpole(sizes=(500, 500))
    for seed in (1, 2, 3):
        timed("1,000 x 20", design.sample(seed), design.anchors, "2pl")
    timed("PHQ-9", dk.datasets.phq9())
    timed("200,000 x 20", design.resized(200_000).sample(seed=1))
    if "--published" in sys.argv:
        executable("mimic_per_person")
        his = {"priors": "harpole", "equal_sd": True, "draws": 2000, "retries": 0}
        timed("per person", design.sample(1), design.anchors, "2pl", program="per_person", **his)


if __name__ == "__main__":
    main()
