"""Simulation studies: designs, the replication runner, and outcome rates."""

from difkit.simulation import designs
from difkit.simulation.design import Design, Items
from difkit.simulation.replication import Replication, replicate
from difkit.simulation.runner import simulate
from difkit.simulation.study import Study

__all__ = ["Design", "Items", "Replication", "Study", "designs", "replicate", "simulate"]
