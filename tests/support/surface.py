"""The flags and the report fields, which the manual lists in full and programs depend on."""

import click
import msgspec

import snapgold
from snapgold.cli import cli


def commands(group=cli, path="snapgold"):
    """By command: each spelling of each option, and whether it takes a value."""
    found = {}
    for name in group.list_commands(click.Context(group)):
        command = group.get_command(click.Context(group), name)
        options = [option for option in command.params if isinstance(option, click.Option)]
        found[f"{path} {name}"] = {
            spelling: not (option.is_flag or option.count)
            for option in options
            for spelling in option.opts + option.secondary_opts
        }
        if isinstance(command, click.Group):
            found |= commands(command, f"{path} {name}")
    return found


def report_fields(kind=None, path="$"):
    """The path of every field that a JSON report can have."""
    kind = kind or msgspec.inspect.type_info(snapgold.Run)
    if isinstance(kind, msgspec.inspect.StructType):
        paths = {f"{path}.{field.encode_name}": field.type for field in kind.fields}
        # A record may hold records of its own type.
        if path.count(".") > 5:
            return []
        return [*paths, *(below for at, inner in paths.items() for below in report_fields(inner, at))]
    inner = [*getattr(kind, "types", ()), *filter(None, [getattr(kind, "item_type", None)])]
    return [below for each in inner for below in report_fields(each, path)]
