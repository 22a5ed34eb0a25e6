"""The sentences of the selected cases' prompts, numbered so that `coverage` can delete any set of them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from snapgold.capture.stages.stored import stages_in
from snapgold.engine.planned import PlannedCase
from snapgold.errors import Place
from snapgold.questions.coverage.answer import Document, Sentence
from snapgold.questions.stage_versions import StageVersions, version_of_stages
from snapgold.questions.versions import Versions
from snapgold.scrubbing.scrubber import scrubber
from snapgold.suites.setup import Setup
from snapgold.suites.templates.sentences import Piece, split, without
from snapgold.suites.variants import PromptPart, Version, place_in, version_of
from snapgold.workflows.dry_run import BYTES_A_TOKEN
from snapgold.workflows.session import Session

# Where a text stands that has so many lines of its part above it.
_PlaceOf = Callable[[PromptPart, str, int], Place]


class _Text(NamedTuple):
    pieces: list[Piece]
    # By the number of each sentence: its index among the pieces.
    indexes: dict[int, int]


class PromptText:
    """A file that several suites share is listed once, and a case of any of them can notice its sentences."""

    def __init__(self, session: Session, cases: Sequence[PlannedCase]) -> None:
        self._session = session
        self.documents: list[Document] = []
        self.sentences: list[Sentence] = []
        self._by_file: dict[tuple[str, str], _Text] = {}
        self._versions: dict[Setup, Versions | StageVersions] = {}
        self._texts: dict[Setup, dict[PromptPart, _Text]] = {}
        for planned in cases:
            if (setup := planned.case.setup) not in self._versions:
                version, place_of = self._add_versions(planned)
                templates = [part for part in version if part.kind in ("template", "include")]
                self._texts[setup] = {part: self._read(setup, part, version[part], place_of) for part in templates}

    def _add_versions(self, planned: PlannedCase) -> tuple[Version, _PlaceOf]:
        """Gives today's version. For captured code that has not run yet, that is taken to be the approved one."""
        project, setup = self._session.project, planned.case.setup
        if not (planned.capture and planned.stages):
            version = version_of(setup, planned.source)
            self._versions[setup] = Versions(project, setup, partial(self._without, setup, version))
            return version, partial(place_in, project, setup)
        approved = next((stages for _, stages in planned.stages.approved), {})
        stages = approved if setup.captured is None else stages_in(setup.captured)
        version = version_of_stages(stages)
        versions = StageVersions(stages, planned.stages.source, partial(self._without, setup, version))
        self._versions[setup] = versions
        return version, versions.place_of

    def _read(self, setup: Setup, part: PromptPart, source: str, place_of: _PlaceOf) -> _Text:
        redact, start = scrubber(setup.redactions).plain, place_of(part, source.lstrip(), 0)
        if (start.file, source) not in self._by_file:
            pieces, indexes, sentences = split(source), {}, {}
            for index, piece in enumerate(pieces):
                if piece.kind == "sentence":
                    place = place_of(part, piece.text, piece.lines_above)
                    tokens = max(1, round(len(piece.text.encode()) / BYTES_A_TOKEN))
                    indexes[len(self.sentences)] = index
                    sentences[index] = Sentence(place, redact(piece.text), tokens)
                    self.sentences.append(sentences[index])
            self._by_file[start.file, source] = _Text(pieces, indexes)
            if sentences:
                shown = [piece._replace(text=redact(piece.text)) for piece in pieces]
                self.documents.append(Document(start, shown, sentences))
        return self._by_file[start.file, source]

    def numbers_for(self, planned: PlannedCase) -> list[int]:
        return sorted({number for text in self._texts[planned.case.setup].values() for number in text.indexes})

    def deleting(self, numbers: frozenset[int], planned: PlannedCase) -> PlannedCase | None:
        """None if nothing is left to send."""
        return self._versions[planned.case.setup].sendable(planned, numbers)

    def is_sent(self, number: int, planned: PlannedCase) -> bool:
        """It is not if it stands in a branch of the template that the case does not take."""
        version = self.deleting(frozenset([number]), planned)
        return version is None or bool(planned.capture) or version.case.fingerprint != planned.case.fingerprint

    def _without(self, setup: Setup, today: Version, numbers: frozenset[int]) -> Version:
        return today | {
            part: without(text.pieces, {text.indexes[number] for number in numbers & text.indexes.keys()})
            for part, text in self._texts[setup].items()
        }


class Shortening:
    """The deletion of some sentences, as edits that can be traced."""

    def __init__(self, text: PromptText, numbers: frozenset[int]) -> None:
        self._text, self._numbers = text, numbers

    def numbers_for(self, planned: PlannedCase) -> Sequence[int]:
        return [number for number in self._text.numbers_for(planned) if number in self._numbers]

    def with_edits(self, chosen: frozenset[int], planned: PlannedCase) -> PlannedCase | None:
        return self._text.deleting(chosen, planned)
