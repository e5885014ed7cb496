import re
from pathlib import Path


def test_the_readmes_example_prints_what_its_comments_say(capsys):
    readme = (Path(__file__).resolve().parents[2] / "README.md").read_text()
    example = re.search(r"```python\n(.*?)```", readme, re.S)[1]
    assert len(example.splitlines()) <= 6
    exec(example, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"  # (.*)", example)
