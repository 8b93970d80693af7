"""A study's folder: what was asked in study.json, and a line per replication as it finishes.

docs/simulation.md describes the format. Every later release must go on reading version 1.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from difkit.simulation.replication import Replication

FORMAT, VERSION = "difkit-study", 1
PLAN, LINES = "study.json", "replications.jsonl"


def read_plan(folder: Path) -> dict[str, Any]:
    """The contents of study.json."""
    try:
        plan = json.loads((folder / PLAN).read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise ValueError(
            f"{folder} holds no readable {PLAN}. Name a folder that dk.simulate wrote."
        ) from error
    if not isinstance(plan, dict) or plan.get("format") != FORMAT:
        raise ValueError(f"{folder / PLAN} was not written by dk.simulate. Name another folder.")
    if plan["version"] > VERSION:
        raise ValueError(
            f"{folder} is in format version {plan['version']}, and this difkit reads up to "
            f"{VERSION}. Upgrade difkit."
        )
    return plan


def claim(folder: Path, plan: dict[str, Any]) -> None:
    """Start a study in the folder, or check that the one already there is the same study."""
    plan = json.loads(json.dumps({"format": FORMAT, "version": VERSION, **plan}))
    if (folder / PLAN).exists() or (folder / LINES).exists():
        if difference := _difference(read_plan(folder), plan, "study"):
            raise ValueError(
                f"{folder} holds another study: {difference}. "
                "Name a new folder, or delete this one to start again."
            )
        return
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f"{PLAN}.draft"  # renamed when whole, so that a kill leaves no half a plan
    draft.write_text(json.dumps(plan, indent=1) + "\n", encoding="utf-8")
    draft.replace(folder / PLAN)


def _difference(saved: Any, asked: Any, where: str) -> str:
    """The first place at which two plans differ, in words."""
    if saved == asked:
        return ""
    if isinstance(saved, list) and isinstance(asked, list) and where.endswith("designs"):
        if len(saved) != len(asked):
            return f"it has {len(saved)} designs, not {len(asked)}"
        saved, asked = dict(enumerate(saved)), dict(enumerate(asked))
    if isinstance(saved, dict) and isinstance(asked, dict) and saved.keys() == asked.keys():
        key = next(key for key in saved if saved[key] != asked[key])
        return _difference(saved[key], asked[key], f"{where}.{key}")
    return f"{where.removeprefix('study.')} is {saved} there and {asked} here"


def read_replications(folder: Path) -> Iterator[Replication]:
    """Each saved replication once. A line cut short by a kill is passed over, and so runs again."""
    if not (folder / LINES).exists():
        return
    seen = set()
    with (folder / LINES).open("rb") as lines:
        for line in lines:
            try:
                saved = json.loads(line)
            except ValueError:
                continue
            if (key := (saved["design"], saved["replication"])) not in seen:
                seen.add(key)
                yield Replication(key[1], saved["outcomes"], saved["failures"], key[0])


def append(folder: Path, done: Replication) -> None:
    line = {
        "design": done.design,
        "replication": done.number,
        "outcomes": {method: dict(outcomes) for method, outcomes in done.outcomes.items()},
        "failures": done.failures,
    }
    with (folder / LINES).open("a+b") as lines:
        lines.seek(max(lines.tell() - 1, 0))
        mend = b"" if lines.read(1) in (b"", b"\n") else b"\n"  # end a line that was cut short
        lines.write(mend + json.dumps(line, separators=(",", ":")).encode() + b"\n")


def discard(folder: Path) -> None:
    for name in (LINES, PLAN):
        (folder / name).unlink(missing_ok=True)
