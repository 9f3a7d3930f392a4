"""Programs that the durability tests run as processes of their own."""

import os
import signal
import sys
import time

from cyberbrain import Brain


def write(name, count):

    with Brain.open() as brain:
        for n in range(int(count)):
            memory_id = f"{name}-{n}"
            brain.approve(brain.propose(f"Fact {n} of {name}.", id=memory_id).candidate)


def read(stop_file):
    """Print each commit that was read, with the ids seen at it."""
    with Brain.open() as brain:
        while not os.path.lexists(stop_file):
            reading = brain.list()
            print(reading.commit, *(memory.id for memory in reading.items), flush=True)
            time.sleep(0.05)


def doomed(name, step):
    """Propose two memories and approve them together; die with all children at the given step."""
    import filelock  # noqa: F401 - loaded ahead, so that a random moment falls inside the write
    import git  # noqa: F401

    import cyberbrain.review.decisions  # noqa: F401

    steps = 0

    def count(event, _):
        nonlocal steps
        if event in (
            "subprocess.Popen",
            "http.client.send",
            "sqlite3.connect",
            "os.kill",
            "os.rename",
        ):
            steps += 1
            if steps == int(step):
                os.killpg(0, signal.SIGKILL)

    with Brain.open() as brain:
        print("ready", flush=True)
        sys.addaudithook(count)
        first = brain.propose(f"First of {name}.", id=f"{name}-a").candidate
        brain.approve([first, brain.propose(f"Second of {name}.", id=f"{name}-b").candidate])


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
