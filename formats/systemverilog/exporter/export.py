"""Elaborates a design with slang, and writes its tree for Vouch: export.py REQUEST REPLY."""

import gc
import json
import os
import sys
import threading
from pathlib import Path

MAJOR_VERSION = "12"
# Long chains of operators make deep trees. The reader's stack is sized for this many levels.
MAX_DEPTH = 20_000
STACK_BYTES = 256 << 20


def reply(request: dict[str, object]) -> object:
    try:
        import pyslang
    except ImportError:
        return {"WrongSlang": None}
    version = str(getattr(pyslang, "__version__", "unknown"))
    if version.split(".")[0] != MAJOR_VERSION:
        return {"WrongSlang": version}

    from hierarchy import export
    from sources import Refused

    try:
        return {"Tree": export(request)}
    except Refused as error:
        return {"Refused": str(error)}
    except RecursionError:
        return {"Refused": "an expression or a statement is nested too deeply; split it up"}


def main() -> None:
    answer = reply(json.loads(Path(sys.argv[1]).read_bytes()))
    text = json.dumps(answer, separators=(",", ":"), check_circular=False)
    Path(sys.argv[2]).write_text(text)
    os._exit(0)  # Taking slang's tree and modules apart again would cost a tenth of the time.


if __name__ == "__main__":
    gc.disable()  # The tree only grows, so looking for garbage in it is in vain.
    sys.setrecursionlimit(MAX_DEPTH)
    threading.stack_size(STACK_BYTES)
    threading.Thread(target=main).start()
