"""What a column's labels mean: states, numbers or nothing."""

import math
import re
from collections.abc import Iterable
from typing import Any

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_NUMBER_STARTS = frozenset("+-.0123456789")
_MISSING = frozenset({"", "?", "n/a", "#n/a", "nan", "null", "<na>"})
_EXACT_INTEGERS = 2**53


def spell(label: Any) -> str | None:
    """Return a label as trimmed text, or None if it marks a missing value."""
    if label is None:
        return None
    text = str(label).strip()
    return None if text.lower() in _MISSING else text


def as_numbers(texts: Iterable[str]) -> list[float] | None:
    """Read every text as a number, or return None."""
    numbers = []
    for text in texts:
        if text[0] not in _NUMBER_STARTS or not _NUMBER.fullmatch(text):
            return None
        numbers.append(float(text))
    return numbers if all(map(math.isfinite, numbers)) else None


def number_states(texts: list[str], numbers: list[float]) -> dict[str, str]:
    """Give each number one spelling, so that `3` and `3.0` are one state; in rising order."""

    def spelling(text: str, number: float) -> str:
        if abs(number) >= _EXACT_INTEGERS:
            return text
        return str(int(number)) if number.is_integer() else repr(number)

    return {
        text: spelling(text, number) for number, text in sorted(zip(numbers, texts, strict=True))
    }


def word_states(texts: list[str]) -> dict[str, str]:
    """Merge words that differ only in letter case, unless they spell genotypes; in order."""
    folded = [text.casefold() for text in texts]
    if len(set(folded)) == len(texts) or all(map(_could_be_genotype, folded)):
        return {text: text for text in sorted(texts)}
    chosen: dict[str, str] = {}
    for text in sorted(texts, key=lambda text: (not text.istitle(), not text.islower(), text)):
        chosen.setdefault(text.casefold(), text)
    states = {text: chosen[key] for text, key in zip(texts, folded, strict=True)}
    return dict(sorted(states.items(), key=lambda item: item[1]))


def _could_be_genotype(folded: str) -> bool:
    letters = folded.replace("/", "")
    return len(letters) % 2 == 0 and letters[::2] == letters[1::2]


def canonical(text: str) -> str:
    """Return the spelling that all ways to write one word or number share."""
    numbers = as_numbers([text]) if text else None
    return number_states([text], numbers)[text] if numbers else text.strip().casefold()
