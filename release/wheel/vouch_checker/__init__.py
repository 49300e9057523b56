"""Starts Vouch's programs, which lie in this package's `bin`."""

import os
import signal
import sys


def start(name: str) -> None:
    program = os.path.join(os.path.dirname(__file__), "bin", name)
    # This Python is the one that has pyslang.
    os.environ.setdefault("VOUCH_PYTHON", sys.executable)
    # Python ignores these, and the program would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(program, [name, *sys.argv[1:]])


def vouch() -> None:
    start("vouch")


def certify() -> None:
    start("vouch-certify")
