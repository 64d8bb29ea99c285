"""The error for bad input, and the wording that its messages share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

MOST_MESSAGES = 30


class InputError(Exception):
    """Mistakes that the user can mend. Each message names the file, the place and the cause."""

    def __init__(self, *messages: str) -> None:
        super().__init__("\n".join(messages))
        self.messages = messages


class Problems:
    """Gathers mistakes, so that a user sees them all at once."""

    def __init__(self) -> None:
        self.messages: list[str] = []

    def add(self, message: str) -> None:
        """Gives up once there are many, as when a folder of 10,000 files is missing."""
        if len(self.messages) == MOST_MESSAGES:
            raise InputError(*self.messages, "The checks stopped here. There may be more.")
        if message not in self.messages:
            self.messages.append(message)

    @contextmanager
    def gather(self, prefix: str = "") -> Iterator[None]:
        """Note an InputError of the block, and carry on after it."""
        try:
            yield
        except InputError as error:
            for message in error.messages:
                self.add(prefix + message)

    def raise_any(self) -> None:
        if self.messages:
            raise InputError(*self.messages)


def place(source: str, row: object = None, column: object = None) -> str:
    """A place in a table, such as "samples.tsv, row 3, column 'tissue'"."""
    at_row = "" if row is None else f", row {row}"
    at_column = "" if column is None else f", column {str(column)!r}"
    return source + at_row + at_column


def examples(names: Iterable[object], most: int = 5) -> str:
    """The first few names, quoted, and how many more there are."""
    listed = list(names)
    more = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(repr(str(name)[:80]) for name in listed[:most]) + more


def suggestion(name: object, choices: Iterable[object]) -> str:
    """A sentence that offers the closest choice, or else lists the choices."""
    known = {str(choice).casefold(): choice for choice in choices}
    if close := get_close_matches(str(name).casefold(), known, n=1):
        return f"Did you mean {str(known[close[0]])!r}?"
    return f"There are {examples(known.values(), 12)}." if known else "There are none."


def refusal(mistakes: Iterable[str]) -> str:
    """What a user reads when the checks before the first job fail."""
    return "\n  - ".join(["Nothing has run. Please mend:", *mistakes])
