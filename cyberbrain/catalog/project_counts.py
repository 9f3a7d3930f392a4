"""How many memories are limited to which projects."""

from __future__ import annotations

import json

from cyberbrain.catalog.index import Index

_QUERY = """
SELECT json_extract(scope, '$[1]'), count(*) FROM rows
WHERE scope != '' AND status = 'active' GROUP BY scope
"""


def project_counts(index: Index) -> list[tuple[list[str], int]]:
    """Return each list of projects that active memories have, with the number that have it."""
    found = ((json.loads(projects), count) for projects, count in index.db.execute(_QUERY))
    return [(projects, count) for projects, count in found if projects]
