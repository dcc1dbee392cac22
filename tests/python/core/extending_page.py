"""Reads the worked examples of docs/extending.md."""

import re

from aeromart.project import PROJECT_DIR


def read_code_blocks(heading):
    section = (PROJECT_DIR / "docs" / "extending.md").read_text("utf-8").split(f"\n## {heading}\n")[1]
    return re.findall(r"^```\w+\n(.*?)^```", section.partition("\n## ")[0], re.DOTALL | re.MULTILINE)
