"""An experiment file: settings in TOML."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from baseliner.data.readers.decode import decode, with_line_feeds
from baseliner.data.source import Source
from baseliner.nlp.errors import InputError

DEMO = "demo:"
"""An input such as `demo:tag` stands for that job's demo corpus."""
_PATHS = ("input", "test", "out", "analogies", "similarity", "source", "target", "grammar")
_BACKSLASH = "Between double quotes, a backslash starts an escape: put a Windows path in single quotes."
_FIXES = {
    "[“”‘’]": "Use straight quotes.",
    "[\u00a0\u2000-\u200b\u202f\u3000]": "It holds a no-break or other unusual space: type it again.",
    r'"[^"]*\\': _BACKSLASH,
    r"=\s*(True|False|TRUE|FALSE)\b": "Write true and false in lower case.",
    r"^[^=]*:": "Write key = value.",
    r"=\s*\[?\s*[^\s\d\"'\[{]": "Put text in quotes.",
}


def is_experiment(inputs: Sequence[Any]) -> bool:
    """Notepad adds `.txt` to the name that it is given."""
    return len(inputs) == 1 and str(inputs[0]).lower().endswith((".toml", ".toml.txt"))


def _parsed(path: Path) -> dict[str, Any]:
    text = with_line_feeds(decode(Source.read(path).content(), str(path))[0])
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        line = text.split("\n")[error.lineno - 1].strip()
        fix = next((fix for pattern, fix in _FIXES.items() if re.search(pattern, line)), "")
        problem = f"{path}, line {error.lineno}: not valid TOML ({error.msg}): {line[:100]}\n{fix}"
        raise InputError(problem.strip()) from None


def read_experiment(path: Path) -> dict[str, Any]:
    """Its paths are relative to the file itself, and its name is the file's unless it gives one."""

    def beside(value: Any) -> Any:
        if isinstance(value, list):
            return [beside(item) for item in value]
        if not isinstance(value, str) or not value or value.startswith(DEMO):
            return value
        if re.search(r"[\x00-\x1f]", value):
            raise InputError(f"{path}: the path {value!r} holds a control character. {_BACKSLASH}")
        return str(path.parent / Path(value).expanduser())

    def located(key: str, value: Any) -> Any:
        if isinstance(value, dict):  # one model's settings
            return {inner: located(inner, own) for inner, own in value.items()}
        if key == "encoder":  # a folder, or else a name on the hub
            return beside(value) if Path(beside(str(value))).is_dir() else value
        return beside(value) if key in _PATHS or key.endswith("_file") else value

    return {"name": path.name[: path.name.lower().rindex(".toml")], **located("", _parsed(path))}
