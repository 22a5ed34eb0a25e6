"""The end of a pull request's comment: the boxes that approve, and a hidden note of which outputs they stand for."""

import re
from urllib.parse import parse_qsl, urlencode

import msgspec

from snapgold.reports import wording
from snapgold.reports.behaviour import can_carry_over
from snapgold.run import Run
from snapgold.text import count

COMMAND = "/snapgold approve"
# Every comment has this after the last text of a model, so nothing that a model wrote is ever read as a box.
_START = "<!-- snapgold-offer:"
_TICKED = re.compile(r"^- \[[xX]\] .*<!-- (all|reworded) -->", re.MULTILINE)


class Offer(msgspec.Struct, frozen=True):
    """Which outputs a comment shows, and where they belong."""

    key: str
    # The run's id and size. A shard has the id of the merged run, but not its size.
    run: str
    cases: int
    # The id of the workflow run that keeps the report as an artifact.
    job: int
    # The commit that was checked, or the last approval on top of it.
    head: str
    # The project's folder in the repository.
    folder: str

    def is_of(self, run: Run) -> bool:
        return (run.id, len(run.cases)) == (self.run, self.cases)


def offer_blocks(offer: Offer | None, run: Run) -> list[str]:
    """`run` has the cases that still wait."""
    waiting = list(filter(wording.approvable, run.cases))
    if not (offer and waiting):
        return [f"{_START} -->"]
    fit = [case for case in waiting if not case.is_faulty]
    reworded = sum(case.is_reworded or can_carry_over(case) or case.still_holds for case in fit)
    boxes = {
        f"Approve the {count(reworded, 'case')} whose meaning is the same <!-- reworded -->": 0 < reworded < len(fit),
        f"Approve {'all ' * (len(fit) > 1)}{count(len(fit), 'case')} <!-- all -->": fit,
    }
    command = COMMAND if offer.key == "default" else f"{COMMAND} --key '{offer.key}'"
    how = (
        f"For single cases, comment `{command} SUITE/ID`. Approving commits these very outputs, and takes write access."
    )
    if len(fit) < len(waiting):
        how += " An output that breaks a check is only taken with `--force`."
    # Two hyphens would end the hidden text.
    note = urlencode(msgspec.structs.asdict(offer)).replace("-", "%2D")
    return [f"{_START} {note} -->", "\n".join(f"- [ ] {box}" for box, applies in boxes.items() if applies), how]


def offer_in(body: str) -> Offer | None:
    try:
        return msgspec.convert(dict(parse_qsl(_ending(body).partition("-->")[0].strip(), True)), Offer, strict=False)
    except msgspec.ValidationError:
        return None


def ticked_in(body: str) -> set[str]:
    return set(_TICKED.findall(_ending(body)))


def unticked(body: str) -> str:
    ending = _ending(body)
    return body.removesuffix(ending) + _TICKED.sub(lambda box: f"- [ ]{box[0][5:]}", ending)


def _ending(body: str) -> str:
    return body.rpartition(_START)[2] if _START in body else ""
