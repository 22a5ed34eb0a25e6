"""`--batch`: one batch for all cases, and further ones only for the cases that it left open."""

from collections.abc import Sequence

from snapgold.engine.judging.verdict import CaseVerdict
from snapgold.engine.loop import examine
from snapgold.engine.trial import NO_MORE, Trial
from snapgold.text import count
from snapgold.workflows.session import Session

# Each can take a day, so a further batch asks for many outputs at once.
_MOST_BATCHES, _GROWTH = 3, 3


def examine_by_batch(session: Session, trials: Sequence[Trial], asked: Sequence[Trial]) -> list[CaseVerdict]:
    """`asked` are those of the trials that need the model."""
    from snapgold.engine.calls.batch import draw_by_batch

    wanted = {trial: trial.planned.first_batch for trial in asked}
    for number in range(1, _MOST_BATCHES + 1):
        answered = dict(zip(wanted, draw_by_batch(session.drawer, wanted), strict=True))
        trials = [answered.get(trial, trial) for trial in trials]
        if number == _MOST_BATCHES or session.models.stop.is_set():
            break
        so_far = examine(trials, session.policy, session.drawer.draw, session.fields).verdicts
        wanted = {
            each: _GROWTH * len(each.in_hand) for each, verdict in zip(trials, so_far, strict=True) if _is_open(verdict)
        }
        if not wanted:
            break
        session.drawer.progress.say(f"Asking again about {count(len(wanted), 'case')} that the batch left open.")
    if session.models.interrupted:
        session.run.notes.append("the batch goes on at the server; the same command with --resume attaches to it")
    return session.examine(trials)


def _is_open(verdict: CaseVerdict) -> bool:
    assert verdict.evidence
    trial, attempt, _, ruling = verdict.evidence
    return attempt.end == NO_MORE and not (trial.seen or ruling.moved) and (ruling.unsettled or ruling.unclear)
