"""A user's own scikit-learn estimator, named by its import path. It is evaluated, but never saved."""

import pkgutil
import sys
from pathlib import Path
from typing import Any

import xxhash

from baseliner.nlp.errors import InputError
from baseliner.nlp.options import Options
from baseliner.tasks.fingerprint import library_version


class Own(Options):
    estimator: str
    """`module:name`, of an estimator or of a class or function that makes one without arguments."""
    folder: str
    """Searched after the installed packages."""

    @property
    def name(self) -> str:
        return self.estimator.partition(":")[2]

    def make(self, seed: int) -> Any:
        """A new, unfitted estimator. Any `random_state` that it leaves open gets `seed`."""
        from sklearn.base import clone

        if self.folder not in sys.path:
            sys.path.append(self.folder)
        try:
            found = pkgutil.resolve_name(self.estimator)
            made = clone(found() if callable(found) else found)
        except Exception as error:  # the user's code may raise anything
            raise InputError(
                f"Cannot make the model {self.estimator}: {type(error).__name__}: {error}"
            ) from None
        unset = [
            key for key, own in made.get_params().items() if key.endswith("random_state") and own is None
        ]
        return made.set_params(**dict.fromkeys(unset, seed))

    def version(self) -> str:
        """Of its library and its source: its module, and all the Python files beside that."""
        self.make(0)
        module = self.estimator.partition(":")[0]
        digest = xxhash.xxh3_128(
            repr([*map(library_version, ("sklearn", module.partition(".")[0]))]).encode()
        )
        for file in sorted(Path(sys.modules[module].__file__ or self.folder).parent.glob("*.py")):
            digest.update(file.read_bytes())
        return digest.hexdigest()
