"""The types of the agent table's rows.

A file name is a pattern for `places.locate`, relative to the agent's `folder`, unless a comment
says otherwise.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

# `command` comes before any tool call, and `result` after one.
Moment = Literal["start", "prompt", "sub-agent", "compact", "stop", "command", "result"]


class Imports(NamedTuple):
    """What `import` takes from an agent.

    Paths are relative to a project or to the home folder, and begin with a hidden folder. One that
    begins with `~/` is looked for in the home folder only.
    """

    rule_files: tuple[str, ...] = ()  # Globs for file names that hold rules, in any folder.
    rule_folders: tuple[str, ...] = ()  # Every text file below these holds rules.
    memory_folders: tuple[str, ...] = ()  # Where the agent writes its own notes.
    memory_files: tuple[str, ...] = ()  # The same, in a folder that holds other things too.
    search: tuple[str, ...] = ()  # Globs for other places that may hold rule files or skills.


class Transcripts(NamedTuple):
    """A place where an agent keeps its conversations."""

    glob: str
    folder: str = ""
    file_variable: str | None = None  # If this variable is set, it names the only file.


class Servers(NamedTuple):
    """A file that lists MCP servers."""

    files: tuple[str, ...]  # The first that exists is used, else the first.
    key: str = "mcpServers"
    style: Literal["json", "toml", "opencode"] = "json"
    # How an entry refers to a variable of the host's environment. None if the server inherits all.
    variable: str | None = "${%s}"
    extra: Mapping[str, object] = {}
    optional: bool = False  # Used only if the file's folder exists.


class Hooks(NamedTuple):
    """Where hooks are set, and which of the host's events marks which moment."""

    file: str
    style: Literal["grouped", "flat", "toml", "plugin"]
    events: Mapping[str, Moment]
    handler: Mapping[str, object] = {"type": "command", "timeout": 10}
    reply: Literal["nested", "cursor", "copilot", "text"] = "nested"
    retired: tuple[str, ...] = ()  # Events that an earlier release wired. They get no answer.
    # The moments whose context the host does not save, so that a resumed conversation lacks it.
    unsaved: tuple[Moment, ...] = ()
    # Text that each compaction adds to the transcript, in a host that has no event for it.
    compaction_mark: str | None = None
    # In a host where no event reaches a sub-agent: the tool that starts one, and the key of the
    # reply that changes that call's arguments.
    sub_agent_tool: tuple[str, str] | None = None
    # Whether the host runs its start and prompt hooks at once. The prompt's then serves alone.
    start_races_prompt: bool = False
    # Whether context from a `command` hook reaches the model. If not, a `result` hook gives it.
    context_before_tool: bool = True
    guards: bool = True  # Whether a `command` hook stops deciding commands, as well as any rules.
    can_ask: bool = True  # Whether a `command` hook can ask the person. If not, it denies.
    prompts_after_tools: bool = False  # Whether each tool result fires an empty `prompt` event.
    names_event: bool = True  # Whether the host's input says which event it is.
    failure_blocks: bool = False  # Whether a command that is gone would block the person's work.
    powershell: bool = False  # Whether hooks run in PowerShell on Windows.
    off_switch: tuple[str, str, bool] | None = None  # A file, a dotted key, and its value for off.


class AskRules(NamedTuple):
    """Where the host is told to ask before a command. Hosts without one have a `command` hook."""

    file: str | None  # None for the file that lists the servers.
    style: Literal["claude", "codex", "gemini", "opencode"]


class AllowRule(NamedTuple):
    """Where a host that asks before MCP calls is told that CyberBrain's need no question."""

    file: str
    style: Literal["claude", "gemini", "kimi"]


@dataclass(kw_only=True, eq=False, repr=False)
class Agent:
    """An agent that memories can be limited to, imported from or scanned from."""

    name: str
    title: str
    aliases: tuple[str, ...] = ()
    folder: str = "~"  # Its settings for all projects.
    imports: Imports = Imports()  # noqa: RUF009
    transcripts: tuple[Transcripts, ...] | None = None  # None if `scan` has no reader for it.


@dataclass(kw_only=True, eq=False, repr=False)
class Host(Agent):
    """An agent that `setup` can also wire to the brain."""

    programs: tuple[str, ...]
    servers: tuple[Servers, ...]
    hooks: Hooks
    ask_rules: AskRules | None
    allow_rule: AllowRule | None = None
    instructions: tuple[str, ...]  # The first that exists, since a new file would hide the others.
    new_instructions: str | None  # The file to make when none exists.
    loads: tuple[str, ...]  # Rule files that it reads itself. `./` is the project, `|` a fallback.
    expands_includes: bool = False  # Whether it also reads the files that those name with `@`.
    advice: str = ""  # Shown after setup.
