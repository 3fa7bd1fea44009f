"""Tables that come with gpuenv or a stack: YAML that must fit its type exactly."""

from __future__ import annotations

from msgspec import inspect

from gpuenv.support.documents import Value
from gpuenv.support.wording import did_you_mean, listed


def plain_data(value: Value, kind: inspect.Type, what: str = "the file") -> object:
    """msgspec passes over keys that a dataclass lacks, and knows no line numbers."""
    if isinstance(kind, inspect.UnionType):
        return plain_data(value, kind.types[0], what)
    if isinstance(kind, inspect.DataclassType):
        return _fields(value, {field.name: field.type for field in kind.fields}, what)
    if isinstance(kind, inspect.DictType):
        return {key.text("a key"): plain_data(item, kind.value_type, what) for key, item in value.pairs(what)}
    if isinstance(kind, inspect.CollectionType):
        return [plain_data(item, kind.item_type, f"an entry of {what}") for item in value.items(what)]
    if isinstance(kind, inspect.AnyType) and not isinstance(value.node.value, str):
        return plain_data(value, inspect.DictType(kind, kind) if value.is_mapping else inspect.ListType(kind), what)
    return value.text(what)


def _fields(value: Value, known: dict[str, inspect.Type], what: str) -> dict[str, object]:
    fields = {}
    for key, item in value.pairs(what):
        if (name := key.text("a key")) not in known:
            raise key.error(f"unknown key `{name}`", did_you_mean(name, known) + f"The keys here are {listed(known)}.")
        fields[name] = plain_data(item, known[name], f"`{name}`")
    return fields
