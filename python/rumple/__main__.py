"""The `rumple` command."""

import signal
import sys

from ._native import command


def main() -> None:
    # The program sees to Ctrl-C itself, unless whoever started it has it ignored.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    command(["rumple", *sys.argv[1:]])


if __name__ == "__main__":
    main()
