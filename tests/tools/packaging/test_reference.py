"""The generated reference pages."""

import re
import shutil
import sys

from tests.lab.core import ROOT
from tests.tools.packaging.programs import call

REFERENCE = (sys.executable, "packaging/reference.py")


def test_they_are_current():
    call(*REFERENCE, "--check")


def test_changed_missing_and_left_over_pages_are_found_and_mended(tmp_path):
    pages = shutil.copytree(ROOT / "docs/reference", tmp_path / "docs/reference")
    (pages / "module/utm_info.md").write_text("Edited.")
    (pages / "module/gone.md").write_text("Left over.")
    report = call(*REFERENCE, "--check", f"--output={tmp_path}", succeed=False)
    assert all(name in report for name in ("module/utm_info.md", "module/gone.md", "roles/utm/README.md"))

    call(*REFERENCE, f"--output={tmp_path}")
    public = {path.stem for path in ROOT.glob("plugins/modules/[!_]*.py")}
    assert {path.stem for path in pages.glob("module/*")} == public
    assert list(pages.rglob("_*")) == []
    linked = {pages / link for link in re.findall(r"\]\((.*?)\)", (pages / "README.md").read_text())}
    assert linked == set(pages.rglob("*.md")) - {pages / "README.md"}
    assert "| `members.state` | str | `present` |" in (pages / "module/utm_members.md").read_text()
    role = (pages / "role/monitoring.md").read_text()
    assert ("\n| `main` |" in role, "\n| `variables` |" in role) == (True, False)
    assert role.count("\n| `monitoring_wait_timeout` |") == 1
    assert "| critical | `link_down_for` | A port that was up is down." in (pages / "alerts.md").read_text()
    assert "| `rate_window` | `5m` | `4s` to `1h` |" in (pages / "thresholds.md").read_text()
    assert "| `cluster:aifabric_bytes:rate` | bytes a second | `direction` |" in (pages / "metrics.md").read_text()
    for page in linked:
        text = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
        assert not re.search(r"\b(RV|[CEMOV])\(", text), page
        for table in re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE):
            assert len({len(re.findall(r"(?<!\\)\|", row)) for row in table.splitlines()}) == 1, page
