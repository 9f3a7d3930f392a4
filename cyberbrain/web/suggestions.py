"""The tags, agents and projects that a form offers as they are typed."""

from __future__ import annotations

from collections import Counter

from starlette.responses import JSONResponse, Response

from cyberbrain.hosts.table import HOSTS
from cyberbrain.web.request import RequestContext

_SERVINGS_READ = 200


def show(request: RequestContext) -> Response:
    """List the names in use, the commonest first."""
    tags = Counter[str]()
    agents = Counter[str]()
    projects = Counter[str]()
    for memory in request.brain.list().items:
        tags.update(memory.tags)
        agents.update(memory.agents)
        projects.update(memory.projects)
    for serving in request.brain.activity(limit=_SERVINGS_READ).events:
        agents[serving.agent] += 1
        projects[serving.project or ""] += 1
    agents.update(HOSTS.keys())
    projects[request.status.project or ""] += 1
    counted = {"tags": tags, "agents": agents, "projects": projects}
    return JSONResponse({field: _commonest_first(names) for field, names in counted.items()})


def _commonest_first(names: Counter[str]) -> list[str]:
    return [name for name, _count in names.most_common() if name]
