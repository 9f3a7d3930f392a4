"""Ordinary things for tests to work on."""

import json
import random
import string
from pathlib import Path

from cyberbrain.domain.candidate import Candidate, Change
from cyberbrain.review.proposals import submit


def token():
    """Shaped like a GitHub token, and made at run time so that no scanner finds one here."""
    return "ghp" + "_" + "".join(random.choices(string.ascii_letters + string.digits, k=36))


def load(brain, *memories, approve=True):
    """Import memories, each a summary or a dictionary of fields."""
    lines = (json.dumps({"summary": one} if isinstance(one, str) else one) for one in memories)
    file = Path(f"{random.getrandbits(32):x}.jsonl")
    file.write_text("\n".join(lines), encoding="utf-8")
    report = brain.import_(file, approve=approve)
    assert report.approved == len(memories) * approve, report
    file.unlink()


def fuse(brain, name, *members):
    """Propose a fusion as a dream would, and return the candidate's id."""
    changes = [Change.add({"id": name, "summary": f"{name.capitalize()}."})]
    changes += [Change.consolidate(memory, name) for memory in brain.read(members).items]
    return submit(brain._connection.own, Candidate(changes, "dream")).candidate


def ids(result):
    return [item.id for item in result.items]
