"""Write snap_simulated.csv: a simulated stand-in for Harpole's (2015) applied example."""

from pathlib import Path

import numpy as np
import pandas as pd

import difkit as dk

# His Table 5.3: the reference group's slopes and difficulties, then by item number those that
# differ in each focal group.
# fmt: off
SLOPES = [1.87, 1.49, 1.62, 2.08, 2.01, 1.51, 2.10, 1.88, 1.52, 2.34, 1.73, 1.29, 1.57, 1.45,
          1.30, 1.54, 1.80, 0.98, 1.92, 1.26, 1.35, 0.93, 1.47, 1.88, 1.11, 1.50, 0.55, 2.17]
DIFFICULTIES = [0.95, 0.10, 0.71, 0.47, -0.18, 2.43, 0.64, 1.74, 0.04, 1.33,
                1.09, 2.20, 1.12, -0.65, -0.55, 0.13, 1.14, 0.47, 0.35, -0.17,
                1.20, 2.04, 0.45, 0.57, -1.35, 0.07, 1.31, 1.08]
# fmt: on
FOCAL_SLOPES = [{5: 1.55}, {7: 1.34, 16: 2.23, 20: 0.69, 26: 2.21, 28: 1.48}]
PRINTED_DIFFICULTIES = [
    {1: 0.61, 2: 0.38, 5: 0.13, 6: 1.45, 11: 0.55, 19: 1.28, 23: -0.10, 26: -0.58},
    {7: 0.77, 16: -0.31, 19: 0.90, 23: -0.27, 26: -0.48},
]


def design() -> dk.Design:
    slope, printed = np.tile(SLOPES, (3, 1)), np.tile(DIFFICULTIES, (3, 1))
    for table, changes in [(slope, FOCAL_SLOPES), (printed, PRINTED_DIFFICULTIES)]:
        for group, changed in enumerate(changes, start=1):
            table[group, np.array(list(changed)) - 1] = list(changed.values())
    # The table prints a focal difficulty as b - beta. It is (alpha * b - beta) / (alpha + omega).
    beta = printed[0] - printed
    items = dk.Items(slope, (slope[0] * printed[0] - beta) / slope)
    return dk.Design(sizes=(1305, 348, 213), means=(0, -0.09, -0.03), items=items)


if __name__ == "__main__":
    data = design().sample(seed=2015)
    table = pd.DataFrame(data.answers, columns=list(data.items))
    table.insert(0, "group", np.array(data.groups)[data.membership])
    table.to_csv(Path(__file__).with_name("snap_simulated.csv"), index=False)
