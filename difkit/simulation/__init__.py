"""Simulation studies: designs, the replication runner, and outcome rates."""

from difkit.simulation import designs
from difkit.simulation.covariates import CovariateDesign
from difkit.simulation.design import Design
from difkit.simulation.items import Items
from difkit.simulation.own_methods import Counts
from difkit.simulation.replication import Replication, replicate
from difkit.simulation.runner import simulate
from difkit.simulation.study import Study

__all__ = [
    "Counts",
    "CovariateDesign",
    "Design",
    "Items",
    "Replication",
    "Study",
    "designs",
    "replicate",
    "simulate",
]
