"""Compares code and SQL. Only an equal program is the same one, whatever its layout and the names that it makes up."""

import re
from collections.abc import Iterator, Sequence

from snapgold.meaning.reasons import Agreement, Difference, Finding
from snapgold.reading.code import Code

# So few edits change one program. More may be another way to the same result, unless they swap an operator.
_MOST_EDITS_OF_A_SLIP = 2
_WORDS_THAT_OPERATE = frozenset(["and", "or", "sum", "avg", "min", "max", "asc", "desc", "join", "left join"])
_TABLE = re.compile(r"\b(?:from|join)\s+(?:\w+\.)*(\w+)(?:\s+as)?\s+(\w+)", re.IGNORECASE)
_QUALIFIED = re.compile(r"\b([^\W\d]\w*)\.([^\W\d]\w*)")
_LOCAL = re.compile(r"(?:^[ \t]+(?:(?:let|const|var)[ \t]+)?|\bfor[ \t]+)(\w+)", re.MULTILINE)
_ALIAS = re.compile(r"\bas\s+\"?(\w+)", re.IGNORECASE)


class Program:
    """All the blocks of one output, as one row of terms."""

    def __init__(self, blocks: Sequence[Code]) -> None:
        self.places = [(code, at) for code in blocks for at in range(1, len(code.pieces) - 1)]
        self.terms = [term for code in blocks for term in _renamed(code)]
        # What the terms leave out, but a program's result hangs on.
        self.tables = [table for code in blocks if code.is_sql for table in _tables_of_columns(code.text)]
        self.depths = [depth for code in blocks if not code.is_sql for depth in _depths(code.text)]

    def equals(self, other: "Program") -> bool:
        same_tables = not (self.tables and other.tables) or self.tables == other.tables
        return self.terms == other.terms and self.depths == other.depths and same_tables

    def quote(self, start: int, end: int) -> str:
        """With the word on each side, within its line."""
        if start == end:
            return ""
        code, first = self.places[start]
        begins, ends = code.spans[first][0], code.spans[min(first + end - start, len(code.spans) - 1) - 1][1]
        before, after = (
            re.findall(r"\S*[ \t]*\Z", code.text[:begins][-40:]),
            re.findall(r"\A[ \t]*\S*", code.text[ends:][:40]),
        )
        return "".join([*before, code.text[begins:ends], *after]).strip()


def compare_code(stored: Sequence[Sequence[Code]], new: Sequence[Sequence[Code]]) -> Iterator[Finding]:
    before, after = list(map(Program, stored)), list(map(Program, new))
    odd = [program for program in after if not any(map(program.equals, before))]
    if not odd:
        yield Agreement(new[0][0].text)
        return
    edits = [_nearest_edit(before, program) for program in odd]
    slips = [edit for edit in edits if edit.certain]
    first = (slips or edits)[0]
    yield Difference("code", first.went, first.came, 2 * len(slips) >= len(after))


def _nearest_edit(before: Sequence[Program], new: Program) -> Difference:
    from rapidfuzz.distance import Levenshtein

    old = min(before, key=lambda each: Levenshtein.distance(each.terms, new.terms))
    edits = [edit for edit in Levenshtein.opcodes(old.terms, new.terms) if edit.tag != "equal"]
    if not edits:
        pairs = zip(old.tables, new.tables, strict=False)
        went, came = next(((a, b) for a, b in pairs if a != b), ("one nesting", "another"))
        return Difference("code", went, came, certain=False)
    slips = []
    for edit in edits:
        went_terms, came_terms = old.terms[edit.src_start : edit.src_end], new.terms[edit.dest_start : edit.dest_end]
        was = old.terms[max(0, edit.src_start - 1) : edit.src_end + 1]
        is_steady = all(_has_run(each.terms, was) for each in before)
        is_swap = len(went_terms) == len(came_terms) == 1 and all(map(_is_operator, went_terms + came_terms))
        if is_steady and (is_swap or (len(edits) <= _MOST_EDITS_OF_A_SLIP and _matters(went_terms, came_terms))):
            slips.append(edit)
    edit = (slips or edits)[0]
    went, came = old.quote(edit.src_start, edit.src_end), new.quote(edit.dest_start, edit.dest_end)
    return Difference("code", went, came, certain=bool(slips))


def _has_run(terms: list[str], run: list[str]) -> bool:
    return "\0" + "\0".join(run) + "\0" in "\0" + "\0".join(terms) + "\0"


def _matters(went: list[str], came: list[str]) -> bool:
    """Brackets, and a name that was made up, can come and go in a program that does the same."""
    return not any(term.startswith("#") for term in went + came) and bool({*went, *came} - {*"(),;{}", "asc"})


def _is_operator(term: str) -> bool:
    return term in _WORDS_THAT_OPERATE or not term.strip("<>=!+-*/%&|")


def _renamed(code: Code) -> Iterator[str]:
    """The names that it assigns to, or gives to columns, are numbered in the order of their use."""
    terms = code.folded
    if code.is_sql:
        # An alias stands for its place among the columns, unless it is also the name of something else.
        columns = terms[: terms.index("from")] if "from" in terms else terms
        aliases = {each[1].lower(): code.text.count(",", 0, each.start()) for each in _ALIAS.finditer(code.text)}
        made_up = {name: f"#{at}" for name, at in aliases.items() if name not in columns}
    else:
        # Only a name inside a block is the program's own. Other code may read one that stands at the margin.
        local = {name.lower() for name in _LOCAL.findall(code.text)}
        assigned = [at for at, term in enumerate(terms[:-1]) if term in local and _is_bound(terms, at)]
        made_up = {name: f"#{at}" for at, name in enumerate(dict.fromkeys(terms[at] for at in assigned))}
    for at, piece in enumerate(code.pieces[1:-1], 1):
        # Outside SQL, letter case is a part of a name.
        term = terms[at] if code.is_sql or piece.role == "string" else code.terms[at]
        yield term if terms[at - 1] == "." else made_up.get(terms[at], term)


def _is_bound(terms: list[str], at: int) -> bool:
    is_assigned = terms[at + 1] == "=" and terms[at - 1] not in (".", "(", ",")
    return (is_assigned or terms[at - 1] == "for") and terms.count(terms[at]) > 1


def _tables_of_columns(sql: str) -> Iterator[str]:
    """Each qualified column with its table's own name, and its number where a table is joined with itself."""
    tables: dict[str, str] = {}
    for table, alias in _TABLE.findall(sql.lower()):
        tables[alias] = table + "'" * sum(each.rstrip("'") == table for each in tables.values())
    return (f"{tables.get(name, name)}.{column}" for name, column in _QUALIFIED.findall(sql.lower()))


def _depths(program: str) -> list[int]:
    """Where indentation makes the blocks: the depth of each statement, whatever its width."""
    if not re.search(r":[ \t]*\n", program):
        return []
    flat = re.sub(r"\([^()]*\)|\[[^\[\]]*\]|#.*", "", program)
    widths = [len(line) - len(line.lstrip()) for line in flat.split("\n") if line.strip()]
    return list(map(sorted(set(widths)).index, widths))
