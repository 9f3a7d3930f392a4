"""The command line: parse, call the library, render. A command's module loads only when it runs."""

from __future__ import annotations

import io
import os
import sys
from importlib import import_module
from typing import NoReturn

import click

from cyberbrain import __version__
from cyberbrain.cli.output import print_json, warn
from cyberbrain.errors import CyberBrainError, InputError, RefusedError, StoreError, with_full_stop

# The commands under each heading of the help. Each is defined in `commands/NAME.py`.
SECTIONS = {
    "Every day": ("init", "teach", "recall", "review"),
    "For agents": ("catalog", "context", "read", "plan", "propose", "learn"),
    "Look after memories": (
        "list",
        "status",
        "approve",
        "reject",
        "edit",
        "retire",
        "rescope",
        "enrich",
        "dream",
        "dismiss",
        "ui",
    ),
    "In and out": ("import", "scan", "export"),
    "History and health": ("activity", "noise", "log", "diff", "revert", "doctor"),
    "Set-up": (
        "setup",
        "policy",
        "config",
        "off",
        "on",
        "mount",
        "unmount",
        "share",
        "move",
        "completion",
        "hook",
        "mcp",
    ),
}
_COMMANDS = [name for section in SECTIONS.values() for name in section]
# These are reserved in Python, so the module and the function have an underscore.
_PYTHON_NAMES = {"import": "import_", "list": "list_"}
_ALIASES = {"search": "recall"}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = _ALIASES.get(cmd_name, cmd_name)
        if name not in _COMMANDS:
            return None
        name = _PYTHON_NAMES.get(name, name)
        command: click.Command = getattr(import_module(f"{__name__}.commands.{name}"), name)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if not ctx.resilient_parsing and args[0] not in [*_COMMANDS, *_ALIASES]:
            from difflib import get_close_matches

            message = f"No such command {args[0]!r}."
            close = get_close_matches(args[0], _COMMANDS, n=1)
            if close:
                message += f" Did you mean {close[0]}?"
            ctx.fail(message)
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _COMMANDS))
        for heading, section in SECTIONS.items():
            commands = {name: self.get_command(ctx, name) for name in section}
            with formatter.section(heading):
                formatter.write_dl(
                    [
                        (name.ljust(width), command.get_short_help_str(80))
                        for name, command in commands.items()
                        if command
                    ]
                )


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="cyberbrain %(version)s")
@click.option("--brain", metavar="NAME", help="Act on a mounted brain instead of your own.")
def cli(brain: str | None) -> None:
    """One memory for all your AI agents, in a private Git repository that you own.

    \b
      cyberbrain init
      cyberbrain teach "Install Python packages with uv, never pip."
      cyberbrain recall "add a package"
      cyberbrain review
    """


def main() -> NoReturn:
    """Run one command. This is the only place where a failure becomes a message and exit code."""
    _use_utf8_streams()
    arguments = list(map(_as_utf8, sys.argv[1:]))
    stdout = sys.stdout
    try:
        colour = False if os.environ.get("NO_COLOR") else None
        status = cli.main(
            arguments, "cyberbrain", standalone_mode=False, windows_expand_args=False, color=colour
        )
        sys.exit(status if isinstance(status, int) else 0)
    except SystemExit as error:
        # When the reader goes away, as `head` does, click muffles stdout and exits with 1.
        if error.code == 1 and sys.stdout is not stdout:
            sys.exit(0)
        raise
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        sys.exit(0)
    except click.ClickException as error:
        _fail(_usage_error(error), arguments)
    except click.Abort:
        _fail(RefusedError("Stopped."), arguments)
    except CyberBrainError as error:
        _fail(error, arguments)
    except OSError as error:
        _fail(_disk_error(error), arguments)
    except Exception as error:
        if os.environ.get("CYBERBRAIN_DEBUG"):
            raise
        advice = "Run it again with CYBERBRAIN_DEBUG=1, and report what that prints."
        _fail(CyberBrainError(f"This is a bug ({type(error).__name__}). {advice}"), arguments)


def _disk_error(error: OSError) -> StoreError:
    problem = str(error.strerror or error)
    if error.filename:
        problem += f" ({error.filename})"
    return StoreError(f"{problem}. Check that the disk has room, and the permissions.")


def _usage_error(error: click.ClickException) -> InputError:
    from cyberbrain.secrets import mask_secrets

    context = getattr(error, "ctx", None)
    path = context.command_path if context else "cyberbrain"
    return InputError(f"{mask_secrets(error.format_message())}\nSee `{path} --help`.")


def _fail(error: CyberBrainError, arguments: list[str]) -> NoReturn:
    message = with_full_stop(error.explain("cli"))
    if error.kind == StoreError.kind and not sys.stderr.isatty():
        message += " An agent in a sandbox can use the MCP tools instead."
    if "--json" in arguments:
        print_json({"error": {"code": error.exit_code, "kind": error.kind, "message": message}})
    else:
        warn(message, label="Error", colour="red")
    sys.exit(error.exit_code)


def _use_utf8_streams() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def _as_utf8(argument: str) -> str:
    """Decode an argument that Python, under an ASCII locale, hands over as escaped bytes."""
    if argument.isascii() or os.path.lexists(argument):
        return argument
    try:
        return argument.encode("utf-8", "surrogateescape").decode("utf-8")
    except UnicodeError:
        return argument
