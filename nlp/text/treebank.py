"""Raw text to tokens as English treebanks split them, with case kept.

    "I can't pay $3.50, e.g. Mr. Lee's well-known fee."
    I | ca | n't | pay | $ | 3.50 | , | e.g. | Mr. | Lee | 's | well | - | known | fee | .

A stretch without spaces is split the same way wherever it stands, so each distinct one is split once.
"""

from functools import cache, lru_cache
from typing import Any

from baseliner.nlp.text.characters import SPACELESS_SCRIPTS

ABBREVIATIONS = (
    "mr|mrs|ms|dr|drs|prof|st|jr|sr|gen|gov|sen|rep|rev|capt|col|lt|sgt|mt|ft|inc|corp|co|ltd|bros|dept|ave|"
    "blvd|vs|v|etc|approx|ext|jan|feb|aug|sep|sept|oct|nov|dec|ph\\.d"
)
_PREFIXES = (
    "anti|bi|co|counter|de|e|ex|extra|inter|intra|mid|mis|multi|neo|non|over|post|pre|pro|re|semi|sub|un|vice"
)
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{Cf}}]--{SPACELESS_SCRIPTS}]"
_WORD = rf"[{_LETTER}\p{{N}}_]"
_END = rf"(?!{_WORD})"
_CLITIC = rf"(?:n['’]t|['’](?:s|m|d|re|ve|ll)){_END}"

# The first that matches wins. Repeats are bounded or possessive, so time is linear in the length.
_RULES = (
    r"""(?:https?://|www\.|mailto:)[^<>"]*[^<>".,;:!?)\]']""",
    rf"[\w.+-]{{1,64}}+@\w[\w-]*+(?:\.\w[\w-]*+)*+|[@#](?={_LETTER})\w++",
    rf"[\w-]{{1,64}}+(?:\.[\w-]{{1,64}}+){{0,4}}\.(?:com|org|net|edu|gov|doc|xls|pdf|html?|jpg|txt){_END}",
    rf"(?:{ABBREVIATIONS})\.(?!\.)|(?:\p{{L}}\.){{2,8}}(?:\p{{L}}{_END})?|(?-i:[A-HJ-Z])\.$",
    rf"(?:can(?=not{_END})|gon(?=na{_END})|wan(?=na{_END})|got(?=ta{_END}))",
    rf"(?:do|does|did|is|was|ca|wo|could|would|should|have)(?=nt{_END})|i(?=(?:m|ve){_END})|that(?=s{_END})",
    _CLITIC,
    r"\d{1,3}-\d{3}-\d{4}|\d{3}-\d{4}(?!\d)|\d\d?/\d\d?/\d{2,4}",
    rf"\d++(?:st|nd|rd|th|['’]?s){_END}|\d++(?:[.,:]\d++)++|\d++(?={_LETTER}{{1,8}}+{_END})",
    "{word}",
    rf"[:;=]-?[)(DP/]{_END}|<3{_END}",
    r"[.!?]++|([-*=_+~<>$#/])\1*+",
    r"\X",
)


@cache
def _pattern(keep_hyphens: bool) -> Any:
    import regex

    inner = rf"(?:(?!{_CLITIC})(?:{_WORD}|['’&{'-' * keep_hyphens}](?={_WORD})))*+"
    word = rf"(?:(?:{_PREFIXES})-(?={_LETTER}))?{_WORD}{inner}"
    return regex.compile("|".join(_RULES).replace("{word}", word), regex.IGNORECASE | regex.VERSION1)


@lru_cache(1 << 17)
def _split(stretch: str, keep_hyphens: bool) -> tuple[str, ...]:
    return tuple(match[0] for match in _pattern(keep_hyphens).finditer(stretch))


def treebank_tokens(text: str, keep_hyphens: bool = False) -> list[str]:
    """`keep_hyphens` leaves `well-known` whole, as older treebanks do."""
    return [token for stretch in text.split() for token in _split(stretch, keep_hyphens)]
