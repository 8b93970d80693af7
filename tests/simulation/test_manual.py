import re
from pathlib import Path

MANUAL = Path(__file__).parents[2] / "docs/simulation.md"


def test_the_examples_in_the_manual_run():
    namespace = {}
    for example in re.findall(
        r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL
    ):
        exec(example, namespace)
    assert len(namespace["study"].replications) == 30
    assert namespace["plan"].power.estimate >= 0.8
