"""The tutorial's commands run as they are written, and print what it says."""

import os
import re
import subprocess

from support import BOLTGUARD, ROOT, run


def test_each_step_prints_what_the_page_shows(tmp_path):
    blocks = re.findall(r"^```(sh|text)\n(.*?)^```", (ROOT / "docs/tutorial.md").read_text(), re.S | re.M)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/boltguard").symlink_to(BOLTGUARD)
    script = "".join(text if kind == "sh" else "echo @shown\n" for kind, text in blocks)
    result = run(["sh", "-ec", script], tmp_path, env={"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"},
                 stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert result.returncode == 0, result.stdout[-3000:]

    shown = [text for kind, text in blocks if kind == "text"]
    for expected, printed in zip(shown, result.stdout.split("@shown\n")[:-1], strict=True):
        lines = (re.escape(line).replace(r"\.\.\.", ".*") for line in expected.splitlines())
        assert re.search("^" + "$(?s:.*?)^".join(lines) + "$", printed, re.M), expected + printed[-3000:]
