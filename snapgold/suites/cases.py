"""Turns the entries of one suite into cases, each with its rendered request and its checks."""

import re
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from msgspec import Struct, field, structs

from snapgold.checks.registry import Contract
from snapgold.errors import Place, PlacedError, Problems, SnapgoldError
from snapgold.records import Attachment, Fingerprint, Message, Request
from snapgold.scrubbing.scrubber import Scrubber, scrubber
from snapgold.suites.attachments import AttachmentReader, attached
from snapgold.suites.case_files import FILE_NAME, near_case_key
from snapgold.suites.case_ids import content_id, file_stem, with_scrubbed_words
from snapgold.suites.contracts import ContractReader, check_entries
from snapgold.suites.conversation import read_turns
from snapgold.suites.fingerprint import fingerprint
from snapgold.suites.project import Layer, Project, read_layer
from snapgold.suites.setup import Setup, build_setup, merge
from snapgold.suites.templates.rendering import Renderer, Template
from snapgold.text import canonical_json, nfc
from snapgold.typed import as_text, convert, place_of, plain

if TYPE_CHECKING:
    from snapgold.suites.prompt_files.base import PromptFile


class Case(Struct, frozen=True):
    suite: str
    id: str
    place: Place
    setup: Setup
    request: Request
    fingerprint: Fingerprint
    vars: dict[str, Any]
    contracts: tuple[Contract, ...] = ()
    tags: tuple[str, ...] = ()
    # The case as it is written, and what built it from that.
    entry: dict[str, Any] = field(default_factory=dict)
    builder: "CaseBuilder | None" = None
    # Set where `id` had to be scrubbed. Templates, recordings and the user's code still know the case by this one.
    unscrubbed_id: str = ""

    @property
    def scrubber(self) -> Scrubber:
        return scrubber(self.setup.redactions, self.setup.rules.masks)

    @property
    def name(self) -> str:
        return f"{self.suite}/{self.id}"

    def render_with(self, setup: Setup, renderer: Renderer) -> Request:
        """The request that the case would make under other settings and templates."""
        assert self.builder
        return self.builder.rendered(self.place, self.entry, self.unscrubbed_id or self.id, setup, renderer)


@dataclass
class CaseBuilder:
    project: Project
    renderer: Renderer
    suite: str
    place: Place
    layers: Sequence[Layer]
    # Settings that override all others, even a case's own `options`.
    forced: Layer
    suite_checks: Any
    problems: Problems
    plugins_skipped: bool = False

    def __post_init__(self) -> None:
        self._setups: dict[str, Setup] = {}
        self._attachments = AttachmentReader(self.project.root)
        self.setup = self._build_setup([], None)
        self.used = set(self.setup.variables)
        with self.problems.at(self.place):
            if id_template := self._id_template(self.setup):
                self.used |= id_template.variables
        entries = check_entries(self.suite_checks, self.place)
        for place, entry in entries:
            with self.problems.at(place):
                self.used |= self.renderer.variables_in(entry, place)
        self._contracts = ContractReader(self.project.root, self.renderer, entries, self.problems, self.plugins_skipped)
        self._default_prompt = self.renderer.from_text("{{ input }}", self.setup.place)

    def id_of(self, place: Place, entry: dict[str, Any]) -> tuple[str, bool]:
        """A case's id, and whether it was made from the case's content."""
        if given := given_id(entry):
            return given, False
        variables = self._variables(entry, place)
        if template := self._id_template(self._setup_for(entry, place)):
            if rendered := nfc(self.renderer.render(template, variables).strip()):
                return rendered, False
            raise SnapgoldError("`case_id` is empty for this case. Fill in its variable, or give the case an `id`.")
        if file_name := entry.get(FILE_NAME):
            return nfc(file_name.strip()), False
        return content_id(variables, entry.get("messages")), True

    def _id_template(self, setup: Setup) -> Template | None:
        source = setup.options.case_id
        return self.renderer.from_text(source, setup.places["case_id"]) if source else None

    def build(self, place: Place, entry: dict[str, Any], case_id: str = "") -> Case:
        """Builds one case. A mistake is added to `problems` if the rest can still be read, and is raised if not."""
        case_id = case_id or self.id_of(place, entry)[0]
        setup = self._setup_for(entry, place)
        variables = self._variables(entry, place)
        shown_id = self._scrubbed_id(case_id, entry, variables, setup)
        mention = f"case `{shown_id}` at {place}"
        named = _with_id(variables, case_id)
        request = self._conversation(setup, entry, named, place, mention)
        own = check_entries(entry["checks"], place_of(entry, "checks", place)) if "checks" in entry else []
        contracts = self._contracts.of_case(setup, own, named, mention)
        if setup.options.compare == "none" and not contracts:
            self.problems.add(
                setup.places["compare"], "`compare: none` with no checks checks nothing. Add a check.", mention
            )
        prompt = fingerprint(request, setup.dependencies, setup.options.tool_results)
        tags = _tags(entry.get("tags"))
        values, own_id = plain(variables), "" if shown_id == case_id else case_id
        return Case(self.suite, shown_id, place, setup, request, prompt, values, contracts, tags, entry, self, own_id)

    def _scrubbed_id(self, case_id: str, entry: dict[str, Any], variables: dict[str, Any], setup: Setup) -> str:
        scrub = scrubber(setup.redactions)
        if given_id(entry) or setup.options.case_id or entry.get(FILE_NAME):
            scrubbed = scrub.name(case_id)
        else:
            scrubbed = with_scrubbed_words(case_id, variables, entry.get("messages"), scrub.in_name)
        # A golden from before the text was redacted keeps its name.
        is_stored = (
            scrubbed != case_id and (self.project.goldens / self.suite / f"{file_stem(case_id)}.golden").exists()
        )
        return case_id if is_stored else scrubbed

    def rendered(self, place: Place, entry: dict[str, Any], case_id: str, setup: Setup, renderer: Renderer) -> Request:
        variables = _with_id(self._variables(entry, place), case_id)
        builder = copy(self)
        builder.renderer, builder.problems = renderer, Problems()
        builder._default_prompt = renderer.from_text("{{ input }}", setup.place)
        request = builder._conversation(setup, entry, variables, place, f"the case at {place}")
        builder.problems.raise_any()
        return request

    def used_by(self, entry: dict[str, Any]) -> set[str]:
        """The names of the variables that this case's templates, messages and checks use, with those of its suite."""
        used = set(self.used)
        # Mistakes are ignored here, because `build` reports them.
        with suppress(SnapgoldError):
            used |= self.renderer.variables_in([entry.get("messages"), entry.get("checks")], self.place)
        if isinstance(options := entry.get("options"), dict):
            quiet = Problems()
            layer = merge([read_layer(options, self.place, quiet)])
            used |= build_setup(self.project, self.renderer, layer, self.place, quiet, self.setup).variables
        return used

    def _build_setup(self, own: list[Layer], like: Setup | None) -> Setup:
        layer = merge([*self.layers, *own, self.forced])
        return build_setup(self.project, self.renderer, layer, self.place, self.problems, like)

    def _setup_for(self, entry: dict[str, Any], place: Place) -> Setup:
        options = entry.get("options")
        if not options:
            return self.setup
        if not isinstance(options, dict):
            raise SnapgoldError("`options` holds settings, such as `tolerance: 0.6`.")
        key = canonical_json(plain(options, as_typed=True))
        if key not in self._setups:
            self._setups[key] = self._build_setup([read_layer(options, place, self.problems)], self.setup)
        return self._setups[key]

    def _variables(self, entry: dict[str, Any], place: Place) -> dict[str, Any]:
        given = entry.get("vars") or {}
        if not isinstance(given, dict):
            raise SnapgoldError("`vars` holds names and values, such as `plan: enterprise`.")
        for name, value in given.items():
            meant = name not in self.used and isinstance(value, (list, dict)) and near_case_key(name)
            if meant and name not in self.used_by(entry):
                message = f"no template uses `{name}`. If it is the case's `{meant}`, move it out of `vars`."
                self.problems.add(place_of(given, name, place), message)
        if turns := _user_turns(entry, given):
            return {**given, "input": turns[0], "turns": turns}
        if entry.get("input") is None:
            return given
        if "input" in given:
            raise SnapgoldError("`input` is given twice, by itself and under `vars`. Keep one.")
        return {**given, "input": entry["input"]}

    def _conversation(
        self, setup: Setup, entry: dict[str, Any], variables: dict[str, Any], place: Place, mention: str
    ) -> Request:
        """Each of a case's `turns` is the `input` of the suite's user turn."""
        request = self._request(setup, entry, variables, place, mention)
        if not entry.get("turns"):
            return request
        if "input" not in setup.variables:
            self.problems.add(place, "each of `turns` is sent as `input`, so the prompt must use {{ input }}.")
        later = [
            self._request(setup, entry, {**variables, "input": each}, place, mention) for each in variables["turns"][1:]
        ]
        return structs.replace(request, turns=tuple(each.messages[-1].content for each in later))

    def _request(
        self, setup: Setup, entry: dict[str, Any], variables: dict[str, Any], place: Place, mention: str
    ) -> Request:
        system = self._render(setup.system, variables, mention) if setup.system else ""
        turns: list[Message] = []
        if entry.get("messages"):
            turns = self._turns(entry, variables, place, mention)
        if setup.prompt_file:
            turns = self._file_turns(setup.prompt_file, turns, variables, mention, bool(setup.attachments))
        if turns:
            system = "\n\n".join(filter(None, [system, *(turn.content for turn in turns if turn.role == "system")]))
            turns = [turn for turn in turns if turn.role != "system"]
        files = self._files(setup, variables, mention) if setup.attachments else ()
        has_input = variables.get("input") not in (None, "")
        if setup.attachments and not (turns or has_input or setup.prompt):
            # The files alone are the user's turn, as when the system prompt says what to do with a receipt.
            turns.append(Message("user"))
        # Add the suite's user turn, unless the case's `messages` already make a whole conversation.
        elif not setup.prompt_file and (not turns or has_input or (setup.prompt and turns[-1].role == "assistant")):
            turns.append(Message("user", self._render(setup.prompt or self._default_prompt, variables, mention)))
        if files:
            turns = attached(turns, files)
        return Request(tuple(turns), system, setup.tools, setup.output_schema)

    def _file_turns(
        self, file: "PromptFile", history: list[Message], variables: dict[str, Any], mention: str, has_files: bool
    ) -> list[Message]:
        """A file that only holds instructions is followed by the case's `input`, or by its attachments alone."""
        try:
            turns = file.turns(variables, history, self._attachments.read)
            roles = [turn.role for turn in turns if turn.role != "system"]
            unsent = None if "input" in file.template.variables else variables.get("input")
            if roles[-1:] != ["user"] and (unsent is not None or (has_files and not roles)):
                return [*turns, Message("user", as_text("" if unsent is None else unsent))]
            if not roles:
                raise SnapgoldError("this prompt has no user turn. Add one to it, or give the case an `input`.")
        except SnapgoldError as error:
            self.problems.add_error(file.template.place, error, mention)
            return [Message("user")]
        return turns

    def _files(self, setup: Setup, variables: dict[str, Any], mention: str) -> tuple[Attachment, ...]:
        """A template may give no path, for a case without a file, or several paths on lines of their own."""
        rendered = "\n".join(self._render(template, variables, mention) for template in setup.attachments)
        files = []
        for name in filter(None, map(str.strip, rendered.splitlines())):
            try:
                files.append(self._attachments.read(name))
            except SnapgoldError as error:
                self.problems.add_error(setup.places["attachments"], error, mention)
        return tuple(files)

    def _turns(self, entry: dict[str, Any], variables: dict[str, Any], place: Place, mention: str) -> list[Message]:
        place = place_of(entry, "messages", place)
        try:
            return read_turns(self.renderer.render_data(entry["messages"], variables, place))
        except SnapgoldError as error:
            self.problems.add_error(place, error, mention)
            return [Message("user")]

    def _render(self, template: Template, variables: dict[str, Any], mention: str) -> str:
        try:
            return self.renderer.render(template, variables)
        except PlacedError as error:
            for mistake in self.renderer.mistakes(template, variables, error):
                self.problems.add(mistake.place, mistake.message, mention)
            return ""


def _user_turns(entry: dict[str, Any], variables: dict[str, Any]) -> list[str]:
    if (turns := entry.get("turns")) in (None, ""):
        return []
    if not isinstance(turns, list) or not turns or any(isinstance(turn, list | dict | None) for turn in turns):
        raise SnapgoldError(
            "`turns` lists what the user says, such as [Where is my order?, Thanks]. "
            "For a history with the assistant's replies written out, use `messages`."
        )
    if entry.get("input") not in (None, "") or "input" in variables:
        raise SnapgoldError("a case has `input` or `turns`. Make the input the first of its turns.")
    if not all(texts := [as_text(turn) for turn in turns]) or any(map(str.isspace, texts)):
        raise SnapgoldError("one of `turns` is empty. Fill it in, or remove it.")
    return texts


def _with_id(variables: dict[str, Any], case_id: str) -> dict[str, Any]:
    """Templates can use `{{ id }}`, but the id is not among the variables that the user's code gets."""
    return variables if "id" in variables else {**variables, "id": case_id}


def given_id(entry: dict[str, Any]) -> str:
    value = entry.get("id")
    if isinstance(value, list | dict):
        raise SnapgoldError("a case's `id` is text. Write it as one, or leave it out.")
    return "" if value is None else nfc(as_text(value).strip())


def _tags(value: Any) -> tuple[str, ...]:
    if not value:
        return ()
    tags = re.split(r"[,;]", value) if isinstance(value, str) else convert(value, list[str], "tags")
    return tuple(tag.strip() for tag in tags if tag.strip())
