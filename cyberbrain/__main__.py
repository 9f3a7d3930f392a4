"""The `cyberbrain` command's process."""

import gc

from cyberbrain import log


def run() -> None:
    # Collecting garbage while importing, and again at exit, is a tenth of a warm command's time.
    gc.set_threshold(100_000)
    log.show_if_asked()
    from cyberbrain.cli import main

    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
