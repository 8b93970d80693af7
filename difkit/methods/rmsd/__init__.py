"""RMSD and MD, as the international surveys use them. The statistics are in `fitting.deviations`.

method   `rmsd`: the steps
result   tables and charts
"""

from difkit.methods.rmsd.method import rmsd
from difkit.methods.rmsd.result import RMSDResult

__all__ = ["RMSDResult", "rmsd"]
