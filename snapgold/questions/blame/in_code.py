"""Finds out how the prompts inside captured code were edited, so that `blame` can undo any part of that."""

from collections.abc import Collection, Sequence

from snapgold.capture.stages.stored import likeness, stages_in
from snapgold.engine.planned import PlannedCase
from snapgold.questions.blame.answer import PlacedEdit
from snapgold.questions.blame.edits import PromptDifference
from snapgold.questions.stage_versions import StageVersions, version_of_stages


class EditedStages:
    """For a case whose code has run. A stage that came or went is a change of code, and cannot be undone."""

    def __init__(self, planned: PlannedCase) -> None:
        assert planned.stages
        today, prompt_hash = stages_in(planned.case.setup.templates), planned.case.fingerprint.prompt_hash
        _, approved = max(planned.stages.approved, key=lambda each: each[0].prompt_hash == prompt_hash)
        if list(approved) == [""] and today and "" not in today:
            approved = {max(today, key=lambda name: likeness(approved[""], today[name])): approved[""]}
        before = {name: approved.get(name, template) for name, template in today.items()}
        difference = PromptDifference(version_of_stages(before), version_of_stages(today))
        self.edits = difference.edits
        self._versions = StageVersions(today, planned.stages.source, difference.applied)

    def numbers_for(self, planned: PlannedCase) -> Sequence[int]:
        return range(len(self.edits))

    def with_edits(self, chosen: frozenset[int], planned: PlannedCase) -> PlannedCase | None:
        return self._versions.sendable(planned, chosen)

    def placed(self, chosen: Collection[int]) -> tuple[PlacedEdit, ...]:
        return tuple(
            # Cases whose stages have other names still share the edit.
            PlacedEdit(
                self._versions.place_of(edit.part, edit.after, edit.lines_above),
                edit._replace(part=edit.part._replace(name=edit.part.name.partition(": ")[2])),
            )
            for edit in (self.edits[number] for number in sorted(chosen))
        )
