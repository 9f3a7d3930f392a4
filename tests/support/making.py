"""Ordinary things for tests to work on."""

import json
import random
import string
from pathlib import Path


def token():
    """Shaped like a GitHub token, and made at run time so that no scanner finds one here."""
    return "ghp" + "_" + "".join(random.choices(string.ascii_letters + string.digits, k=36))


def load(brain, *memories):
    """Import and approve memories, each a summary or a dictionary of fields."""
    lines = (json.dumps({"summary": one} if isinstance(one, str) else one) for one in memories)
    file = Path(f"{random.getrandbits(32):x}.jsonl")
    file.write_text("\n".join(lines), encoding="utf-8")
    report = brain.import_(file, approve=True)
    assert report.approved == len(memories), report
    file.unlink()


def ids(result):
    return [item.id for item in result.items]
