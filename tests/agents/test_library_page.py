import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "library.md"


def test_the_example_learns_in_one_run_and_is_told_in_the_next(brain):
    (example,) = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)

    exec(example, first := {})
    brain.approve(first["proposal"].candidate)
    exec(example, second := {})

    assert first["prompt"] == first["task"]
    assert "qa-admin" in second["prompt"]
    assert second["proposal"].status == "known"
