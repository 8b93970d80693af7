"""The instructor's file of right answers, written when the papers are handed out."""

import json
from dataclasses import asdict
from pathlib import Path

from difkit.basics.saving import save
from difkit.teaching.questions import Question

FORMAT = "difkit answer key 1"

type AnswerKey = dict[tuple[str, str], dict[str, Question]]  # by student and fingerprint


def read_key(path: Path) -> AnswerKey:
    try:
        content = json.loads(path.read_bytes())
        if content["format"] != FORMAT:
            raise ValueError
        return {
            (paper["student"], paper["fingerprint"]): {
                name: Question(**question) for name, question in paper["questions"].items()
            }
            for paper in content["papers"]
        }
    except ValueError, KeyError, TypeError:
        raise ValueError(f"{path} is not an answer key from difkit. Name another file.") from None


def write_key(path: Path, key: AnswerKey) -> None:
    papers = [
        {
            "student": student,
            "fingerprint": fingerprint,
            "questions": {name: asdict(question) for name, question in questions.items()},
        }
        for (student, fingerprint), questions in key.items()
    ]
    content = json.dumps({"format": FORMAT, "papers": papers}, indent=1)
    save(path, content.encode(), private=True)
