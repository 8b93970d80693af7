"""CPU time of the Bayesian MIMIC model, summed over Python and all of Stan's processes.

python benchmarks/bayes_speed.py [--published]

--published also runs the per-person program as Harpole did, which takes several minutes.
"""

import os
import resource
import sys
from dataclasses import replace

import arviz_stats  # noqa: F401 (imported now, so that no fit is charged for it)
import cmdstanpy  # noqa: F401

import difkit as dk
from difkit.bayes.compile import executable
from difkit.bayes.engines import Sampler


def cpu():
    return sum(os.times()[:4])


def timed(label, fit, program="marginal", **settings):
    sampler = Sampler("nuts", replace(fit.sampler.settings, progress=False, **settings), program)
    start = cpu()
    found, seconds = sampler.sample(fit.peak).diagnostics, cpu() - start
    print(
        f"{label}: {seconds:.1f} s, bulk ESS {found.ess_bulk:.0f}, R-hat {found.r_hat:.3f}, "
        f"{found.attempts} attempt(s), {found.ess_bulk / seconds:.2f} effective draws a second",
        flush=True,
    )


def main():
    executable("mimic_marginal")
    anchors = [f"item{j:02}" for j in (3, 9, 10, 13, 21, 22)]
    start = cpu()
    result = dk.bayesian_mimic(dk.datasets.snap_simulated(), anchors, progress=False)
    attempts = [*result.diagnostics["attempts"], result.final_model.diagnostics.attempts]
    python, stan = (
        resource.getrusage(who).ru_maxrss / 1024
        for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    print(
        f"Three steps on the simulated stand-in: {cpu() - start:.1f} s, attempts {attempts}, "
        f"{len(result.untested)} untested; peak MB: Python {python:.0f}, any child {stan:.0f}"
    )

    design = dk.designs.harpole(sizes=(500, 500))
    data = design.sample(seed=1)
    weak = dk.bayesian_mimic(data, design.anchors, "2pl", engine="laplace").fit
    his = dk.bayesian_mimic(
        data, design.anchors, "2pl", engine="laplace", priors="harpole", equal_sd=True
    ).fit
    for seed in range(3):
        timed("marginal, defaults", weak, seed=seed)
        timed("marginal, his model", his, seed=seed)
    if "--published" in sys.argv:
        executable("mimic_per_person")
        timed("per person, as published", his, "per_person", warmup=1000, draws=2000, retries=0)


if __name__ == "__main__":
    main()
