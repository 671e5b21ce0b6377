"""The wheel's `pixstat` command. It is outside the package, whose import takes longer than a small scan."""

import os
import signal
import sys


def main() -> None:
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(os.path.join(os.path.dirname(__file__), "pixstat", "bin", "pixstat"), ["pixstat", *sys.argv[1:]])
