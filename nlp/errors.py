"""The one error that users can fix themselves."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad data or bad settings. The message names the value, the cause and the fix."""


def unknown(what: str, value: str, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among `choices`, with the near miss if there is one."""
    names = list(dict.fromkeys(choices))
    near = difflib.get_close_matches(value.lower(), names, n=1)
    hint = f"Did you mean '{near[0]}'?" if near else f"Choose from: {', '.join(names)}."
    return InputError(f"Unknown {what} '{value}'. {hint}")
