"""Prints the CPU seconds that PyPI's mirt needs for one job. The arguments are r_mirt.R's."""

import sys
import time

import mirt
import pandas as pd

path, test, item_type, n_anchors, repeats = sys.argv[1:]
frame = pd.read_csv(path)
groups, answers = frame.pop("group").to_numpy(), frame.fillna(-1).to_numpy(int)
model = {"graded": "GRM"}.get(item_type, item_type)
anchors = list(range(answers.shape[1]))[-int(n_anchors) :]
job = {
    "wald": lambda: mirt.dif(answers, groups, model, method="wald"),
    "lord": lambda: mirt.dif(answers, groups, model, method="lord"),
    "rank": lambda: mirt.select_dif_anchors(answers, groups, model, method="rank"),
    "fit": lambda: mirt.fit_multigroup(answers, groups, model, invariance="strict"),
    "ratio": lambda: mirt.multigroup_dif(answers, groups, model, anchors=anchors),
    "ratio_all_others": lambda: mirt.multigroup_dif(answers, groups, model),
}[test]

seconds = []
for _ in range(int(repeats)):
    start = time.process_time()
    job()
    seconds.append(time.process_time() - start)
print(min(seconds))
