"""Learn, teach and test differential item functioning (DIF).

>>> import difkit as dk
>>> design = dk.designs.harpole(sizes=(500, 500))
>>> result = dk.wald(design.sample(seed=1), anchors=design.anchors)
>>> list(result.table.columns)
['statistic', 'df', 'p', 'p_adjusted', 'flagged', 'effect', 'note']
"""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported on first use, so that nobody waits
# for Altair, widgets or Stan who does not need them.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
