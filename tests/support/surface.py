"""All that a program can depend on: flags, public names and report fields. Prints it as JSON when run."""

import dataclasses
import inspect
import json

import click
import msgspec

import snapgold
from snapgold.cli import cli
from snapgold.pytest_plugin.fixture import GoldenFixture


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


def parameters(function):
    """In order: the name, how it is passed, and whether it is required."""
    try:
        signature = inspect.signature(function)
    except ValueError:
        return []
    variadic = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    return [
        [each.name, each.kind.name, each.default is each.empty and each.kind not in variadic]
        for each in signature.parameters.values()
    ]


def public_names():
    return {name: parameters(getattr(snapgold, name)) for name in snapgold.__all__}


def members():
    """The attributes of each public class, and of what `approve` returns."""
    classes = {name: value for name in snapgold.__all__ if inspect.isclass(value := getattr(snapgold, name))}
    classes["approve()"] = inspect.get_annotations(snapgold.approve, eval_str=True)["return"]
    classes["golden"] = GoldenFixture
    return {name: _attributes(value) for name, value in classes.items()}


def _attributes(kind):
    own = {name for base in kind.__mro__ if base.__module__.startswith("snapgold") for name in vars(base)}
    if dataclasses.is_dataclass(kind):
        own |= {field.name for field in dataclasses.fields(kind)}
    return sorted(name for name in own if not name.startswith("_"))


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


if __name__ == "__main__":
    surface = {"commands": commands(), "names": public_names(), "members": members(), "report": report_fields()}
    print(json.dumps(surface, indent=1))
