"""The exceptions."""

import errno
import os


class Error(Exception):
    """A failure that the user can act on: where it is (`subject`), its `cause`, and what to do (`help`)."""

    def __init__(self, subject: str, cause: str, help: str) -> None:
        Exception.__init__(self, subject, cause, help)
        self.subject = subject
        self.cause = cause
        self.help = help

    def __str__(self) -> str:
        what = f"{self.subject}: {self.cause}" if self.subject else self.cause
        return f"{_printable(what)}\nhelp: " + "\n      ".join(map(_printable, self.help.split("\n")))

    def __reduce__(self) -> tuple[type["Error"], tuple[str, str, str]]:
        return type(self), (self.subject, self.cause, self.help)


class UsageError(Error, ValueError):
    """An argument or a setting is wrong."""


class InputError(Error):
    """An input cannot be read, is damaged, or is in no known format."""


class MissingFileError(InputError, FileNotFoundError):
    """A file or folder does not exist."""

    def __init__(self, subject: str, cause: str, help: str) -> None:
        super().__init__(subject, cause, help)
        self.errno = errno.ENOENT
        self.strerror = os.strerror(errno.ENOENT)
        self.filename = subject


def _printable(text: str) -> str:
    """A file's name must not steer the terminal that shows the traceback."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def from_native(is_usage: bool, subject: bytes, cause: bytes, help: bytes) -> Error:
    words = os.fsdecode(subject), os.fsdecode(cause), os.fsdecode(help)
    if is_usage:
        return UsageError(*words)
    says_missing = any(phrase in words[1] for phrase in (os.strerror(errno.ENOENT), "no such store", "does not exist"))
    return MissingFileError(*words) if says_missing and not os.path.exists(subject) else InputError(*words)
