import re
import shlex
from pathlib import Path

from tieout.cli import main

SKILL = (Path(__file__).parents[1] / "skills/tieout/SKILL.md").read_text("utf-8")


def test_the_skills_files_and_commands_work_as_written(tmp_path, monkeypatch, capsys):
    rows = (f"{n},{['North', 'South'][n % 2]},2025-01-{n % 28 + 1:02},{n}.5" for n in range(1, 60))
    (tmp_path / "orders.csv").write_text("order_id,region,order_date,amount\n" + "\n".join(rows))
    (tmp_path / "policies").mkdir()
    (tmp_path / "policies/refunds.md").write_text("# Refunds\n\nA refund is paid within 14 days.\n")
    for name, text in re.findall(r"```yaml\n# (\S+)\n(.*?)```", SKILL, re.DOTALL):
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    commands = ["tieout check", *re.search(r"```sh\n(.*?)```", SKILL, re.DOTALL)[1].splitlines()]
    assert [main(shlex.split(command)[1:]) for command in commands] == [0, 0, 0]
    assert "4 right, 0 wrong" in capsys.readouterr().out
