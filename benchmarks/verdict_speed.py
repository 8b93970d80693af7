"""CPU time of `dk.detect` on one core, with its table: python -m benchmarks.verdict_speed [--large]

Linux only. The memory is the whole process's peak so far, with the data.
"""

import resource
import sys
import time

import numpy as np
from scipy.special import expit
from threadpoolctl import threadpool_limits

import difkit as dk
from benchmarks.outside_data import Scenario
from benchmarks.verdict import read


def several(scenario, n):
    return [read(scenario.draw(seed)[0]) for seed in range(n)]


def sixty_groups(people=8334, n_items=100, n_groups=60):
    """2PL items, of which every fifth is harder in every third group."""
    rng = np.random.default_rng(0)
    slope, difficulty = rng.uniform(0.8, 2, n_items), rng.normal(0, 0.8, n_items)
    answers = np.empty((n_groups, people, n_items), dtype=np.int8)
    for group in range(n_groups):
        harder = 0.4 * (np.arange(n_items) % 5 == 0) * (group % 3 == 1)
        theta = rng.normal(rng.normal(0, 0.4), 1, (people, 1))
        answers[group] = rng.random((people, n_items)) < expit(
            slope * (theta - difficulty - harder)
        )
    items, groups = (tuple(map(str, range(n))) for n in (n_items, n_groups))
    membership = np.repeat(np.arange(n_groups), people)
    return [
        dk.Responses(answers.reshape(-1, n_items), items, ((0, 1),) * n_items, membership, groups)
    ]


JOBS = {
    "1,000 x 20, no DIF": lambda: several(Scenario(), 20),
    "1,000 x 20, four DIF items": lambda: several(Scenario(n_dif=4), 20),
    "1,000 x 20, guessing and DIF": lambda: several(Scenario("3pl", n_dif=4), 20),
    "5,000 x 40, guessing and DIF": lambda: several(Scenario("3pl", 40, (2500, 2500), n_dif=6), 3),
}

if __name__ == "__main__":
    dk.detect(several(Scenario(), 1)[0])  # loads the libraries
    jobs = {"500,000 x 100, 60 groups": sixty_groups} if "--large" in sys.argv else JOBS
    with threadpool_limits(1):
        for name, make in jobs.items():
            samples, start = make(), time.process_time()
            n_flagged = [dk.detect(data).table["flagged"].sum() for data in samples]
            seconds = (time.process_time() - start) / len(samples)
            memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(f"{name}: {seconds:.3f} s, {memory:.0f} MB, {np.mean(n_flagged):.1f} flagged")
