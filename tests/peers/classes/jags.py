"""Freezes JAGS's posterior of the item mixture on items.csv. Run here: python jags.py PATH/TO/jags

This is the model as it was published: a trait for each person and a sampled class for each item.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

MODEL = """model {
  for (i in 1:N) {
    theta[i] ~ dnorm(mu * focal[i], exp(-2 * log_sigma * focal[i]))
    for (j in 1:J) { y[i, j] ~ dbern(ilogit(a * theta[i] + d[j, focal[i] + 1])) }
  }
  for (j in 1:J) {
    d[j, 1] ~ dnorm(0, 1 / 9)
    d[j, 2] <- d[j, 1] - a * gap[j]
    dif[j] ~ dbern(ilogit(logit_share))
    clean[j] ~ dnorm(0, pow(0.08, -2))
    wide[j] ~ dnorm(gamma, exp(-2 * log_tau))
    gap[j] <- ifelse(dif[j], wide[j], clean[j])
  }
  a ~ dlnorm(0, pow(0.7, -2))
  mu ~ dnorm(0, 1 / 4)
  log_sigma ~ dnorm(0, 4)
  gamma ~ dnorm(0, 4)
  log_tau ~ dnorm(log(0.4), pow(0.35, -2))
  logit_share ~ dnorm(-1.5, 1)
}"""
WATCHED, DRAWS, BATCHES = ("dif", "gap", "mu", "log_sigma", "gamma", "logit_share"), 8000, 20

frame = pd.read_csv("items.csv")
y, focal = frame.iloc[:, 1:].to_numpy(), (frame["group"] == "focal").astype(int)
(n, j), cells = y.shape, ",".join(map(str, y.T.ravel()))
files = {
    "model.bug": MODEL,
    "data.R": f"N <- {n}\nJ <- {j}\nfocal <- c({','.join(map(str, focal))})\n"
    f"y <- structure(c({cells}), .Dim = c({n}, {j}))\n",
    "start.R": '.RNG.name <- "base::Mersenne-Twister"\n.RNG.seed <- 1\n',
    "run": "model in model.bug\ndata in data.R\ncompile\nparameters in start.R\ninitialize\n"
    + "update 500\n"
    + "".join(f"monitor {name}\n" for name in WATCHED)
    + f"update {DRAWS}\ncoda *\nexit\n",
}
with TemporaryDirectory() as folder:
    for name, text in files.items():
        Path(folder, name).write_text(text)
    said = subprocess.check_output([sys.argv[1], "run"], cwd=folder, text=True)
    names = [line.split()[0] for line in Path(folder, "CODAindex.txt").read_text().splitlines()]
    draws = np.loadtxt(Path(folder, "CODAchain1.txt"))[:, 1].reshape(len(names), BATCHES, -1)
error = draws.mean(axis=2).std(axis=1, ddof=1) / np.sqrt(BATCHES)  # by batch means
table = pd.DataFrame(
    {"mean": draws.mean(axis=(1, 2)), "error": error}, pd.Index(names, name="name")
)
table.round(4).to_csv("jags.csv")
Path("jags_version.txt").write_text(said.split(" on ")[0].removeprefix("Welcome to ") + "\n")
