"""The wheel's `pixstat` command."""

import os
import signal
import sys

from ._errors import PixstatError
from ._process import find_binary


def main() -> None:
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        os.execv(find_binary(), ["pixstat", *sys.argv[1:]])
    except PixstatError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
