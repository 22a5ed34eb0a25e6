"""The check that the user's own function decides."""

from snapgold import user_code
from snapgold.checks.base import Check, CheckError, Subject
from snapgold.text import shorten


class Python(Check, frozen=True):
    """Calls your function with the output, and with the case's variables if it takes a second argument."""

    needs = "code"
    function: str

    def __post_init__(self) -> None:
        user_code.split_reference(self.function)

    def test(self, subject: Subject) -> str | None:
        function = subject.services.function(self.function)
        try:
            result = user_code.call_with_optional(function, subject.value, dict(subject.vars))
        except AssertionError as error:
            return shorten(str(error), 200) or "an assertion failed"
        if result is True or type(result).__name__ == "Match":
            return None
        if isinstance(result, str) and result:
            return shorten(result, 200)
        # None breaks the check, because it is what both a forgotten `return` and a failed re.search give.
        if result is False or result is None:
            return f"it returned {result}"
        # Anything else is an error. Python counts `(False, "why")` and a score of 0.1 as true, so they would pass by
        # mistake.
        raise CheckError(f"it returned {shorten(repr(result))}. Return True, False, or text that says what is wrong.")
