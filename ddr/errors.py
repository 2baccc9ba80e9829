"""The one exception that users are meant to see."""

from collections.abc import Callable


class UserError(Exception):
    """A mistake in the user's input. The message names the file, the cause and the mend."""


OnError = Callable[[UserError], None]
"""Hears of an input that cannot be used. If it returns, the work goes on without that input."""


def give_up(error: UserError) -> None:
    """The `OnError` of a caller who gives none."""
    raise error
