"""Misspelt keys of an environment file. conda passes over them, so such files get published."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

from gpuenv.profiles.parsing import FOREIGN_KEYS, KEYS
from gpuenv.support.documents import Value

_CONDAS_KEYS = ("name", "channels", "dependencies", "variables", "prefix")


def misspelt_keys(document: Value) -> dict[str, str]:
    """Written -> meant, where the file lacks the key that was meant."""
    written = [key.text("a key") for key, _ in document.pairs("a profile")]
    unknown = (name for name in written if name not in (*KEYS, *FOREIGN_KEYS))
    guesses = {name: key for name in unknown for key in KEYS if _is_slip(name.lower(), key)}
    taken = [*written, *guesses.values()]
    return {name: meant for name, meant in guesses.items() if meant in _CONDAS_KEYS and taken.count(meant) == 1}


def _is_slip(name: str, key: str) -> bool:
    """A key that lost an end, or is off by a letter or two. `username` and `dev-dependencies` are other keys."""
    is_cut = 2 * len(name) >= len(key) and (key.startswith(name) or key.endswith(name))
    return is_cut or (abs(len(name) - len(key)) <= 1 and SequenceMatcher(None, name, key).ratio() >= 0.75)


def respelt(text: str, meant: dict[str, str]) -> str:
    for name, key in meant.items():
        text = re.sub(rf"(?m)^{re.escape(name)}(?= *:)", key, text)
    return text
