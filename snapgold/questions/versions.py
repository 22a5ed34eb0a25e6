"""Cases under the versions of a prompt that sets of numbered edits make."""

from collections.abc import Callable
from functools import lru_cache

import msgspec

from snapgold.engine.planned import PlannedCase
from snapgold.errors import SnapgoldError
from snapgold.suites.project import Project
from snapgold.suites.setup import Setup
from snapgold.suites.variants import Variant, Version

# The cases of one round of a search mostly ask for the same few versions.
_KEPT_COMPILED = 64


class Versions:
    def __init__(self, project: Project, setup: Setup, version_with: Callable[[frozenset[int]], Version]) -> None:
        self._variant = lru_cache(_KEPT_COMPILED)(lambda chosen: Variant(project, setup, version_with(chosen)))

    def of(self, planned: PlannedCase, chosen: frozenset[int]) -> PlannedCase:
        """Raises if that version cannot be rendered."""
        variant = self._variant(chosen)
        source = msgspec.structs.replace(variant.source, vars_digest=planned.source.vars_digest)
        return msgspec.structs.replace(planned, case=variant.of(planned.case), source=source)

    def sendable(self, planned: PlannedCase, chosen: frozenset[int]) -> PlannedCase | None:
        """None if it is no valid template, or leaves the user's turn empty, which the APIs refuse."""
        try:
            version = self.of(planned, chosen)
        except SnapgoldError:
            return None
        return None if _ends_empty(version) and not _ends_empty(planned) else version


def _ends_empty(planned: PlannedCase) -> bool:
    last = planned.case.request.messages[-1]
    return last.role == "user" and not (last.content.strip() or last.attachments)
