import re
import shlex

import pytest

from aeromart.project import PROJECT_DIR


@pytest.fixture(scope="session")
def read_example():
    """Returns a function that gives the first code block in `language` under a heading of docs/extending.md.

    A shell block is returned as the arguments of each `aeromart` command.
    """

    def read_block(heading, language):
        section = (PROJECT_DIR / "docs" / "extending.md").read_text("utf-8").split(f"\n## {heading}\n")[1]
        block = re.search(rf"```{language}\n(.*?)```", section, re.DOTALL)[1]
        return [shlex.split(line)[1:] for line in block.splitlines()] if language == "sh" else block

    return read_block
