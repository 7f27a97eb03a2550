"""`python -m iosage` becomes the program that was installed with this package."""

import os
import signal
import sys

from iosage import _native


def main() -> None:
    program = os.fsdecode(_native.program())
    # Python ignores these, and the program and the jobs that it runs would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    try:
        os.execv(program, [program, *sys.argv[1:]])
    except OSError as error:
        sys.exit(
            f"error: {program}: cannot be run: {error.strerror}\n"
            "help: install the package again; pip's --target needs --upgrade if that folder has a bin/ already"
        )


if __name__ == "__main__":
    main()
