"""Imports the modules named in the file `order`, and writes how each went to `records`. It judges nothing."""

import importlib
import importlib.util
import json
import os
import sys
import traceback


def main() -> None:
    with open("order") as file:
        order = json.load(file)
    records, process = os.path.abspath("records"), os.getpid()

    def write(**record: object) -> None:
        if os.getpid() == process:
            with open(records, "a") as file:
                file.write(json.dumps(record) + "\n")

    for module in order["find"]:
        write(module=module, missing=None if module in sys.modules or importlib.util.find_spec(module) else module)
    # An extension's libraries may be found only once its framework is loaded, so each failure has a second try.
    failed = []
    for module in order["load"]:
        write(module=module, started=True)
        outcome = _load(module)
        write(module=module, **outcome)
        failed += [module] if outcome else []
    for module in failed:
        if not _load(module):
            write(module=module)
    # Frameworks are slow to shut down, and some crash or hang in doing so.
    os._exit(0)


def _load(module: str) -> "dict[str, object]":
    try:
        importlib.import_module(module)
    except BaseException as error:
        is_missing = isinstance(error, ImportError) and str(error).startswith("No module named")
        return {
            "missing": getattr(error, "name", None) if is_missing else None,
            "error": traceback.format_exc()[-20000:],
        }
    return {}


if __name__ == "__main__":
    main()
