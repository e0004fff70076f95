import json
from pathlib import Path

WEB = Path(__file__).parents[2] / "web"


def test_the_lock_file_names_no_download_address():
    packages = json.loads((WEB / "package-lock.json").read_text(encoding="utf-8"))["packages"]
    assert len(packages) > 1
    assert [name for name, package in packages.items() if "resolved" in package] == []
