"""Runs one block of a job file, and writes the lines that it gives: block.py REQUEST REPLY."""

import json
import os
import re
import sys
import traceback

NAME = "<job>"


def main() -> None:
    with open(sys.argv[1], "rb") as file:
        request = json.load(file)
    lines: list[str] = []
    # Blocks rely on these modules, which SymbiYosys has imported for itself.
    scope = {"os": os, "sys": sys, "re": re, "json": json, "output": lines.append}
    scope |= {"task": request["task"], "tags": set(request["tags"])}
    reply: object
    try:
        exec(compile(request["code"], NAME, "exec"), scope)
        reply = {"Ok": "\n".join(lines).split("\n") if lines else []}
    except Exception as error:
        frames = [it for it in traceback.extract_tb(error.__traceback__) if it.filename == NAME]
        line = frames[-1].lineno if frames else getattr(error, "lineno", 0)
        reply = {"Err": [line or 0, f"{type(error).__name__}: {getattr(error, 'msg', error)}"]}
    with open(sys.argv[2], "w", encoding="ascii") as out:
        json.dump(reply, out)


if __name__ == "__main__":
    main()
