"""A run as JUnit XML. It has a failure just when the verdict is `fail`, and an outage is an error."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from click import unstyle
from msgspec import structs

from snapgold.engine.judging.gate import gates
from snapgold.reports import wording
from snapgold.reports.behaviour import behaviour_line, behaviour_word, meaning_line, set_apart, unclear_line
from snapgold.reports.tally import standing
from snapgold.reports.terminal.diff import case_lines
from snapgold.reports.terminal.results import folded_lines
from snapgold.run import CaseResult, Run
from snapgold.text import one_line, shorten, visible

_MESSAGE_WIDTH = 1000
_COUNTED = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def junit(run: Run) -> str:
    root = Element("testsuites", name="snapgold", time=f"{run.seconds:.3f}")
    suites: dict[str, list[CaseResult]] = {}
    for case in run.cases:
        suites.setdefault(case.suite, []).append(case)
    folded = {case.name for case in set_apart(run.cases)[1]}
    for name, cases in suites.items():
        suite = SubElement(root, "testsuite", name=one_line(name), timestamp=one_line(run.started))
        suite.extend(_properties(structs.replace(run, cases=cases)))
        suite.extend([_test_case(run, case, case.name in folded) for case in cases])
    if finding := _whole_run(run, root):
        SubElement(root, "testsuite", name="snapgold").append(finding)
    for element in (root, *root):
        element.set("tests", str(len(element.findall(".//testcase"))))
        for attribute, tag in _COUNTED.items():
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    indent(root)
    # The same XML, in a spelling that an Actions log does not obey.
    text = re.sub(r"(?m)^([^\S\n]*)::", r"\1&#58;:", tostring(root, encoding="unicode")).replace("##[", "##&#91;")
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'


def _properties(of_suite: Run) -> list[Element]:
    lines = {
        "meaning": meaning_line(of_suite.cases),
        "behaviour": behaviour_line(of_suite),
        "unclear": unclear_line(of_suite),
    }
    properties = Element("properties")
    properties.extend([Element("property", name=name, value=line) for name, line in lines.items() if line])
    return [properties] if len(properties) else []


def _test_case(run: Run, case: CaseResult, folded: bool) -> Element:
    seconds = sum(reply.latency or 0.0 for reply in case.replies)
    element = Element("testcase", classname=one_line(case.suite), name=one_line(case.id), time=f"{seconds:.3f}")
    if case.file:
        element.attrib |= {"file": one_line(case.file), "line": str(case.line)}
    if gates(case, run.flags.max_drop is not None) or (case.shifted and case.meaning == "changed"):
        tag = "failure"
    else:
        # Like an expected failure in pytest, a broken check that does not gate is neither green nor red.
        tag = {"error": "error", "pass": ""}.get(case.status, "skipped")
    if tag:
        told = [standing(run, case), *wording.why(case)] if behaviour_word(case) else case.reasons
        lines = folded_lines([case]) if folded else case_lines(run, case)
        _outcome(element, tag, case.status, told).text = visible(unstyle("\n".join(lines)))
    remarks = [
        *([behaviour_word(case)] if case.meaning and not tag else ()),
        *case.notes,
        *(f"not checked: {label}" for label in case.unchecked),
    ]
    if remarks:
        SubElement(element, "system-out").text = "\n".join(map(one_line, remarks))
    return element


def _outcome(test: Element, tag: str, kind: str, reasons: Sequence[str]) -> Element:
    return SubElement(test, tag, type=kind, message=one_line(shorten("; ".join(reasons) or kind, _MESSAGE_WIDTH)))


def _whole_run(run: Run, root: Element) -> Element | None:
    """A test for what no one case is to blame for: a shift, a fall in pass rate, an unfinished run."""
    of_suites = any(case.shifted for case in run.cases) or any(cause.kind == "pass rate" for cause in run.causes)
    if run.verdict == "fail" and (of_suites or root.find(".//failure") is None):
        tag = "failure"
    elif run.unfinished or (run.verdict == "error" and root.find(".//error") is None):
        tag = "error"
    else:
        return None
    test = Element("testcase", classname="snapgold", name="the run as a whole")
    lines = filter(None, [meaning_line(run.cases), *run.reasons, wording.pass_rate_line(run)])
    _outcome(test, tag, run.verdict, run.reasons).text = "\n".join(map(one_line, lines))
    return test
