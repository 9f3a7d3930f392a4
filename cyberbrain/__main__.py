"""The `cyberbrain` command's process."""

import gc
import sys

from cyberbrain import log


def run() -> None:
    # Collecting garbage while importing, and again at exit, is a tenth of a warm command's time.
    gc.set_threshold(100_000)
    log.show_if_asked()
    if sys.argv[1:2] == ["hook"]:
        from cyberbrain.agents.hook.process import run_if_plain

        run_if_plain(sys.argv[2:])
    from cyberbrain.cli import main

    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
