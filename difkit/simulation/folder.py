"""A study's folder: what was asked in study.json, and a line per replication as it finishes.

docs/simulation.md describes the format. Every later release must go on reading versions 1 and 2.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from difkit.basics.saving import save
from difkit.simulation.packing import pack
from difkit.simulation.replication import Replication

FORMAT, VERSION = "difkit-study", 2
PLAN, LINES, LOCK = "study.json", "replications.jsonl", ".lock"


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


@contextmanager
def claimed(folder: Path, plan: dict[str, Any]) -> Iterator[list[Replication]]:
    """Hold the folder for this study alone, and give the replications that it has saved.

    The lock is the operating system's, so it ends with the process, however that ends.
    """
    plan = json.loads(json.dumps({"format": FORMAT, "version": VERSION, **plan}))
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / LOCK, blocking=False).acquire()
    except Timeout:
        raise ValueError(
            f"A study is running in {folder} right now. Wait for it, or name another folder."
        ) from None
    with lock:
        saved = []
        if (folder / PLAN).exists() or (folder / LINES).exists():
            earlier, saved = read_plan(folder), read_replications(folder)
            if obstacle := _obstacle(earlier, plan, saved):
                raise refusal(folder, obstacle)
        save(folder / PLAN, (json.dumps(plan, indent=1) + "\n").encode())
        yield saved


def refusal(folder: Path, obstacle: str) -> ValueError:
    return ValueError(
        f"{folder} {obstacle}. Nothing in it was changed, and dk.Study.load still opens it. "
        "Name a new folder for this study."
    )


def _obstacle(earlier: dict[str, Any], plan: dict[str, Any], saved: list[Replication]) -> str:
    """Why the saved results might not be the ones that this plan gives, if there is a reason."""
    if earlier["version"] == 1:
        return (
            "was written by difkit 0.1.0, which did not record all that the results depend on, "
            "so new replications might not match them"
        )
    for setting in ("anchors", "alpha", "adjust", "designs"):
        if difference := _difference(earlier[setting], plan[setting], setting):
            return f"holds another study: {difference}"
    if earlier["methods"].keys() != plan["methods"].keys():
        names = [list(one["methods"]) for one in (earlier, plan)]
        return f"holds another study: its methods are {names[0]}, not {names[1]}"
    # A method that has only ever failed has no results to go stale, so it may be mended.
    worked = {name for one in saved for name in one.outcomes}
    for name in sorted(worked):
        if change := _change(earlier["methods"][name], plan["methods"][name]):
            return f"holds another study: the method {name!r} {change}"
    if worked and earlier["code"] != plan["code"]:
        return (
            f"was written by another version of difkit ({earlier['difkit']}, code "
            f"{earlier['code'][:7]}), whose methods may give other numbers"
        )
    return ""


def _change(earlier: dict[str, Any], now: dict[str, Any]) -> str:
    """How a method differs. A name that was undefined before played no part in any result."""
    changed = [name for name, was in earlier["parts"].items() if now["parts"].get(name) != was]
    is_newly_set = "its arguments" in now["parts"].keys() - earlier["parts"].keys()
    if not changed and not is_newly_set:
        return ""
    if earlier["call"] != now["call"]:
        return f"is {earlier['call']} there and {now['call']} here"
    return f"has changed in {', '.join(changed)}"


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
    return f"{where} is {saved} there and {asked} here"


def read_replications(folder: Path) -> list[Replication]:
    """Each saved replication once, in order. A line cut short by a kill is passed over."""
    found: dict[tuple[int, int], Replication] = {}
    if not (folder / LINES).exists():
        return []
    with (folder / LINES).open("rb") as lines:
        for line in lines:
            try:
                saved = json.loads(line)
            except ValueError:
                continue
            design, number = place = saved["design"], saved["replication"]
            if place not in found or found[place].failures:  # a later line is then a retry
                one = Replication(number, saved["outcomes"], saved["failures"], design)
                found[place] = pack(one)
    return [found[place] for place in sorted(found)]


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
