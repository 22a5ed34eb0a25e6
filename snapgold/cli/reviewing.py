"""The interactive loop of `review`: it draws one change, and acts on each key that is pressed."""

import shutil
from contextlib import suppress

from snapgold.cli.console import view
from snapgold.cli.screen import draw, full_screen
from snapgold.engine.approval.review import Review, Waiting
from snapgold.errors import SnapgoldError
from snapgold.reports.terminal import review as review_screen
from snapgold.reports.terminal.diff import case_lines
from snapgold.reports.terminal.rows import View
from snapgold.text import count

_QUIT = ("q", "Q", "\x04", "\x1b")
# Letters, then the arrow and page keys of POSIX terminals and of Windows.
_LINE_KEYS = {"j": 1, "k": -1, "\x1b[B": 1, "\x1b[A": -1, "\x1bOB": 1, "\x1bOA": -1, "\xe0P": 1, "\xe0H": -1}
_PAGE_KEYS = {" ": 1, "b": -1, "\x1b[6~": 1, "\x1b[5~": -1, "\xe0Q": 1, "\xe0I": -1}


class Reviewer:
    def __init__(self, review: Review, side_by_side: bool) -> None:
        self._review = review
        self._side_by_side, self._full = side_by_side, False
        self._top = self._page = 0
        self._message = ""
        self._drawn: tuple[Waiting, View, list[str]] | None = None

    def run(self) -> None:
        # After the last decision, wait for one more key, so that this decision can be undone too.
        with suppress(KeyboardInterrupt, EOFError), full_screen() as keys:
            self._draw()
            for key in keys:
                if key in _QUIT or not (self._review.waiting or key == "u"):
                    return
                try:
                    self._message = self._press(key)
                except SnapgoldError as error:
                    self._message = f"Not done: {error}"
                self._draw()

    def _press(self, key: str) -> str:
        """Acts on one key, and returns the message to show."""
        review = self._review
        chosen = review.waiting if key.isupper() else review.waiting[:1]
        if key in _LINE_KEYS or key in _PAGE_KEYS:
            self._top += _LINE_KEYS.get(key, 0) + _PAGE_KEYS.get(key, 0) * self._page
        elif key == "d":
            self._side_by_side = not self._side_by_side
        elif key == "e":
            self._full = not self._full
        elif key == "u":
            undone = review.undo()
            return f"Undid the decision on {count(len(undone), 'case')}." if undone else "There is nothing to undo."
        elif key == "c" and not review.keep_unchanged(review.waiting):
            return "No case that waits behaves as before."
        elif key in ("r", "R"):
            review.reject(chosen)
        elif key in ("s", "S"):
            review.skip(chosen)
        elif key in ("a", "A", "f") and (left := review.accept(chosen, force=key == "f")):
            why = left[0].obstacle or "It breaks a check. Press f to accept it, with that as a known failure."
            return f"{count(len(left), 'case')} not accepted. {why}"
        return ""

    def _draw(self) -> None:
        shown_as = view(self._side_by_side, self._full)
        change = next(iter(self._review.waiting), None)
        title = review_screen.title(self._review, shown_as)
        footer = review_screen.footer(self._review, self._message, shown_as)
        self._page = max(1, shutil.get_terminal_size().lines - len(title) - len(footer) - 2)
        body = self._body(change, shown_as) if change else review_screen.decision_lines(self._review, self._page)
        self._top = max(0, min(self._top, len(body) - self._page))
        part = body[self._top : self._top + self._page]
        padding = [""] * (self._page - len(part))
        draw([*title, *part, *padding, review_screen.position(self._top, len(part), len(body), shown_as), *footer])

    def _body(self, change: Waiting, shown_as: View) -> list[str]:
        if not self._drawn or self._drawn[:2] != (change, shown_as):
            lines = case_lines(self._review.run, change.result, shown_as, with_samples=True)
            self._top, self._drawn = 0, (change, shown_as, lines)
        return self._drawn[2]
