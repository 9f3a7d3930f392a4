"""A model command that replays saved replies: `python replay.py FOLDER SET COUNTER_FILE`.

Each prompt is answered with `FOLDER/replies/SET-NNN.txt`. If there is none, the prompt is saved as
`FOLDER/prompts/SET-NNN.txt`, and gets a reply that adds nothing.
"""

import re
import sys
from pathlib import Path


def main() -> None:
    folder, name, counter_file = sys.argv[1:]
    with Path(counter_file).open("ab") as counter:
        counter.write(b".")
        file_name = f"{name}-{counter.tell():03}.txt"
    prompt = sys.stdin.buffer.read()
    reply = Path(folder, "replies", file_name)
    if reply.exists():
        sys.stdout.buffer.write(reply.read_bytes())
        return
    saved = Path(folder, "prompts", file_name)
    saved.parent.mkdir(parents=True, exist_ok=True)
    saved.write_bytes(prompt)
    for code in re.findall(rb"^\[(n\d+)]", prompt, re.MULTILINE):
        print(code.decode(), "triggers: none")
    print("END")


if __name__ == "__main__":
    main()
