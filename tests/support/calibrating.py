"""Calibration without the command around it."""

from snapgold.evidence.case import Group, NewOutput, Outputs
from snapgold.evidence.run import RunTest
from snapgold.features.parts import Parts
from snapgold.records import Output
from snapgold.scoring.rules import Rules


def as_output(sample):
    return Output(sample) if isinstance(sample, str) else sample


def case_of(samples, rules=Rules(), prompt=""):  # noqa: B008 (it is frozen)
    def read(output, cut_off):
        return Parts(output, rules, prompt=prompt, cut_off=cut_off)

    return Outputs(Group("s"), list(map(as_output, samples)), read)


def settled(cases, draw, most=1000):
    """The outcomes, once every case has had all the outputs that it asks for, or `most` of them."""
    test, wanted = RunTest(cases, 0.01), dict.fromkeys(cases, 1)
    while any(case.can_draw and outputs > len(case.drawn) for case, outputs in wanted.items()):
        for case, outputs in wanted.items():
            case.drawn += [NewOutput(as_output(draw(case))) for _ in range(min(outputs, most) - len(case.drawn))]
            case.can_draw &= outputs <= most
        found, _ = test.rule()
        wanted = {case: outcome.outputs_wanted for case, outcome in found.items()}
    return found
