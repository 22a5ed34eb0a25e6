"""`facts`: what each golden protects."""

from snapgold.engine.judging.against_golden import CANNOT_COMPARE
from snapgold.engine.judging.protection import protection_of
from snapgold.engine.options import RunOptions
from snapgold.engine.plan import plan
from snapgold.errors import SnapgoldError
from snapgold.reports.protection import Protected, protected
from snapgold.suites.project import Project
from snapgold.workflows.session import Session


def facts(project: Project, selectors: tuple[str, ...], tags: tuple[str, ...]) -> list[Protected]:
    options = RunOptions(selectors=selectors, tags=tags, offline=True)
    cases, found = plan(project, options), []
    with Session(project, options, "check") as session:
        for planned in cases:
            try:
                protection = protection_of(planned, session.fields)
            except CANNOT_COMPARE as error:
                raise SnapgoldError(f"{planned.case.name}: {error}") from None
            found.append(protected(protection))
    return found
