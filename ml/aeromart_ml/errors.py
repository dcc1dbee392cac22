from collections.abc import Iterable
from difflib import get_close_matches


class UserError(Exception):
    """An error that the user can correct. The message names the cause and the fix, and is shown alone."""


def suggest_choice(word: str, choices: Iterable[str]) -> str:
    by_lowercase = {choice.lower(): choice for choice in choices}
    if matches := get_close_matches(word.lower(), by_lowercase, n=1):
        return f"Did you mean {by_lowercase[matches[0]]}?"
    return f"The choices are: {', '.join(by_lowercase.values())}." if 0 < len(by_lowercase) <= 40 else ""
