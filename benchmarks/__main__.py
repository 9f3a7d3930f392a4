"""Runs the benchmarks in a temporary home, and prints each part as a Markdown table."""

import argparse
import os
import platform
import sqlite3
import tempfile
from contextlib import chdir
from importlib import import_module
from pathlib import Path

NEED_DATA = ("real_work", "enriching", "retrieval", "pairs", "secret_rules", "scanning", "dreaming")
PARTS = (*NEED_DATA, "speed", "latency", "page")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--data", type=lambda text: Path(text).resolve(), help="evaluation data")
    parser.add_argument(
        "--replies",
        type=lambda text: Path(text).resolve(),
        help="where `enriching` saves its prompts, and finds a model's replies",
    )
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    if options.data and not (options.data / "retrieval").is_dir():
        parser.error(f"{options.data} has no retrieval folder; see docs/benchmarks.md")
    parts = {name: import_module(f"benchmarks.{name}") for name in options.parts or PARTS}
    print(f"{platform.platform()}, {os.cpu_count()} cores")
    print(f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}")
    os.environ["PYTHONPATH"] = str(Path(__file__).parent.parent)
    with tempfile.TemporaryDirectory() as home, chdir(home):
        _isolate(home)
        for name, part in parts.items():
            print(f"\n## {name}\n", flush=True)
            if name in NEED_DATA and not options.data:
                print("Skipped: give the evaluation data, as in `make bench DATA=folder`.")
                continue
            if name == "enriching" and not options.replies:
                print("Skipped: give --replies; see docs/enrich.md.")
                continue
            folders = [options.data, options.replies] if name == "enriching" else [options.data]
            print("| Measure | Value |\n|---|---|")
            for measure, value in part.run(*folders).items():
                print(f"| {measure} | {value:,.{0 if value >= 100 else 3}f} |", flush=True)


def _isolate(home: str) -> None:
    # Installed packages have their bytecode, so these runs must be allowed to write it.
    dropped = ("CYBERBRAIN_", "XDG_", "GH_", "GITHUB_", "PYTHONDONTWRITEBYTECODE")
    for name in [name for name in os.environ if name.startswith(dropped)]:
        del os.environ[name]
    os.environ.update(HOME=home, CYBERBRAIN_HOME=home, CYBERBRAIN_AUTO_DREAM="0")


if __name__ == "__main__":
    main()
