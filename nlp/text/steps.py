"""The text steps. They apply to each distinct word once, not to each occurrence."""

import re
import unicodedata
from typing import Any

import numpy as np
from pydantic import field_validator

from baseliner.nlp.kernel import Array
from baseliner.nlp.options import Options, Several
from baseliner.nlp.text.scanner import HANDLE, NUMBER, PUNCT, URL

# Function words only. Negations (not, no, never, nor, n't) and contrasts (but, too) carry meaning and stay.
ENGLISH_STOP_WORDS = """
    a about after all also am an and any are as at be because been before being between both by can
    could did do does doing during each for from had has have having he her here hers herself him
    himself his how i i'd i'll i'm i've if in into is it it's its itself may me might must my myself
    of on onto or other our ours ourselves shall she should so some such than that that's the their
    theirs them themselves then there these they this those through to until upon us was we were what
    when where which while who whom whose why will with would you your yours yourself yourselves
"""
_INVISIBLE = re.compile("[\u00ad\u200e\u200f\u202a-\u202e\u2060-\u2069\ufe0e\ufe0f]")
_TYPOGRAPHY = (("‘", "'"), ("’", "'"), ("“", '"'), ("”", '"'), ("–", "-"), ("—", "--"))


class TextSteps(Options):
    """How raw text becomes words."""

    pretokenized: bool = False
    """Split at spaces only."""
    normalize: bool = True
    """Unicode NFKC, plain quotes and dashes, no invisible characters."""
    lowercase: bool = True
    stop_words: Several[str] = ()
    """Words to drop; `english` stands for a built-in list that keeps negations."""
    drop_punctuation: bool = False
    stem: str | None = None
    """The language of a Snowball stemmer."""
    mask_numbers: bool = False
    mask_urls: bool = True
    mask_handles: bool = True

    @field_validator("stop_words", "stem", mode="before")
    @classmethod
    def _true_means_english(cls, value: Any) -> Any:
        return {"true": "english", "false": ""}.get(str(value).lower(), value)

    @field_validator("stop_words")
    @classmethod
    def _in_fixed_order(cls, words: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(sorted(set(words)))

    @field_validator("stem")
    @classmethod
    def _known_language(cls, language: str | None) -> str | None:
        import Stemmer

        if language and language.lower() not in Stemmer.algorithms():
            raise ValueError(f"choose from {', '.join(Stemmer.algorithms())}")
        return language.lower() if language else None

    def fold(self, text: str) -> str:
        """The steps that work on characters."""
        if self.normalize and not text.isascii():
            text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))
            for typographic, plain in _TYPOGRAPHY:
                text = text.replace(typographic, plain)
        return text.lower() if self.lowercase else text

    def dropped(self) -> set[str]:
        """The stop words, in lower case."""
        built_in = ENGLISH_STOP_WORDS if "english" in self.stop_words else ""
        return set(self.fold("\n".join(self.stop_words)).lower().split("\n")) - {"english"} | set(
            built_in.split()
        )

    def apply(self, lines: str, kinds: Array) -> list[str]:
        """Normalise distinct tokens, given one a line with the scanner's kinds. A dropped one becomes ''."""
        words = self.fold(lines).split("\n")[:-1]
        if self.stop_words:
            dropped = self.dropped()
            words = ["" if word.lower() in dropped else word for word in words]
        if self.stem:
            import Stemmer

            words = Stemmer.Stemmer(self.stem, 0).stemWords(words)
        for wanted, kind, replacement in (
            (self.drop_punctuation, PUNCT, ""),
            (self.mask_numbers, NUMBER, "<number>"),
            (self.mask_urls, URL, "<url>"),
            (self.mask_handles, HANDLE, "<user>"),
        ):
            if wanted:
                for i in np.flatnonzero(kinds == kind).tolist():
                    words[i] = replacement
        return words
