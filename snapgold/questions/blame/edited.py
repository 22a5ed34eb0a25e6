"""Finds out how each case's prompt was edited since its golden, so that `blame` can undo any part of that."""

from collections.abc import Collection, Sequence

from snapgold.engine.planned import PlannedCase
from snapgold.errors import SnapgoldError
from snapgold.questions.answers import LeftOut, Obstacle
from snapgold.questions.blame.answer import PlacedEdit
from snapgold.questions.blame.edits import PromptDifference
from snapgold.questions.obstacles import is_recording, obstacle_to_editing
from snapgold.questions.versions import Versions
from snapgold.records import Source, Templates
from snapgold.suites.cases import Case
from snapgold.suites.variants import place_in, stored_version, version_of
from snapgold.text import canonical_json
from snapgold.workflows.session import Session


class EditedPrompt:
    """Shared by the cases that have the same prompt today, and had the same when they were approved."""

    def __init__(self, session: Session, planned: PlannedCase, approved: Templates, approved_source: Source) -> None:
        self._project, self._setup = session.project, planned.case.setup
        self._redact = planned.case.scrubber.plain
        # A recording cannot answer a mixture of two prompts, so today's provider stands in for it.
        if is_recording(self._project, approved_source.provider):
            approved_source = planned.source
        today = version_of(self._setup, planned.source)
        self._difference = PromptDifference(
            stored_version(self._redact.record(approved), approved_source), today, self._redact
        )
        self.versions = Versions(self._project, self._setup, self._difference.applied)
        self.edits = self._difference.edits

    def numbers_for(self, planned: PlannedCase) -> Sequence[int]:
        return range(len(self.edits))

    def with_edits(self, chosen: frozenset[int], planned: PlannedCase) -> PlannedCase | None:
        """Under the approved prompt with those edits."""
        return self.versions.sendable(planned, chosen)

    def placed(self, chosen: Collection[int]) -> tuple[PlacedEdit, ...]:
        return tuple(
            PlacedEdit(
                place_in(self._project, self._setup, edit.part, edit.after, edit.lines_above),
                edit._replace(before=self._redact(edit.before), after=self._redact(edit.after)),
            )
            for edit in (self.edits[number] for number in sorted(chosen))
        )


def edited_prompts(
    session: Session, cases: Sequence[PlannedCase]
) -> tuple[dict[PlannedCase, EditedPrompt], list[LeftOut]]:
    """Captured cases are in neither, since only running their code shows their prompts."""
    shared: dict[object, EditedPrompt] = {}
    prompts, left_out = {}, []
    for planned in cases:
        case, golden = planned.case, planned.golden
        obstacle: Obstacle | None = obstacle_to_editing(session.project, planned)
        if obstacle or golden is None:
            left_out.append(LeftOut(case.name, obstacle or "no golden"))
            continue
        if planned.capture:
            continue
        digest = planned.approved_templates_digest
        key = (case.setup, digest, golden.source.provider, canonical_json(golden.source.params))
        try:
            if key not in shared:
                if (approved := _approved_templates(session, planned.case, digest)) is None:
                    left_out.append(LeftOut(case.name, "no stored prompt"))
                    continue
                shared[key] = EditedPrompt(session, planned, approved, golden.source)
            shared[key].versions.of(planned, frozenset())
            prompts[planned] = shared[key]
        except SnapgoldError as error:
            left_out.append(LeftOut(case.name, "broken prompt", str(error)))
    return prompts, left_out


def _approved_templates(session: Session, case: Case, digest: str) -> Templates | None:
    if digest == case.setup.templates_digest:
        return case.setup.templates
    # A suite that sets no prompt stores none.
    return session.goldens.templates(case.suite, digest) if digest else {}
