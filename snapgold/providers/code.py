"""The user's own code as a provider: a Python function, or a program."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile

from snapgold import limits, user_code
from snapgold.errors import ProviderError, SnapgoldError
from snapgold.providers import http, programs
from snapgold.providers.base import Call, Provider, Target
from snapgold.providers.replay import read_row
from snapgold.providers.responses import as_reply
from snapgold.records import Output, Reply
from snapgold.scoring.shape import parse_json

_WHOLE_REPLY = re.compile(r'\s*\{\s*"snapgold"\s*:\s*\{')


class PythonProvider(Provider):
    runs_code = True

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self._function = user_code.load_function(target.argument, target.root)

    def reply(self, call: Call) -> Reply:
        result = user_code.call_within(call.timeout, self._function, call.as_data())
        if not result.done():
            raise _timed_out(call.timeout)
        if isinstance(error := result.exception(), ProviderError):
            raise error
        if error:
            raise ProviderError(f"{self.target.argument} raised {type(error).__name__}: {error}")
        return as_reply(result.result())


class ExecProvider(Provider):
    runs_code = runs_program = True

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        try:
            program, *self._arguments = shlex.split(
                target.argument.replace("\\", "\\\\") if os.name == "nt" else target.argument
            )
        except ValueError as error:
            raise SnapgoldError(f"cannot split the command `{target.argument}`: {error}. Check its quotes.") from None
        found = shutil.which(target.root / program if os.path.dirname(program) else program)
        if found is None:
            raise SnapgoldError(
                f"cannot run `{program}`. Give a program on PATH, or an executable's path from the project root."
            )
        self._program = found

    def reply(self, call: Call) -> Reply:
        # Files and not pipes: a child that outlives the program cannot block the read.
        with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
            with programs.started(
                [self._program, *self._arguments],
                stdin=subprocess.PIPE,
                stdout=stdout,
                stderr=stderr,
                cwd=self.target.root,
                env={"PYTHONIOENCODING": "utf-8", **os.environ, **(call.environment or {})},
            ) as process:
                try:
                    process.communicate(json.dumps(call.as_data()).encode() + b"\n", call.timeout)
                except subprocess.TimeoutExpired:
                    programs.kill(process)
                    raise _timed_out(call.timeout) from None
            if process.returncode:
                stderr.seek(0)
                last_words = stderr.read().decode(errors="replace").strip().splitlines()[-3:]
                # `#!/usr/bin/env sh` with a Windows line end starts env, which then looks for a program "sh\r".
                advice = "If the script has Windows line ends, save it with LF." if process.returncode == 127 else ""
                raise ProviderError(
                    f"the program exited with {process.returncode}: {' '.join(last_words)}", advice=advice
                )
            stdout.seek(0)
            output = stdout.read(limits.REPLY_BYTES + 1)
        if len(output) > limits.REPLY_BYTES:
            raise http.too_large()
        try:
            return _printed_reply(output.decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise ProviderError("the program's output is not UTF-8. Make it write UTF-8.") from None


def _timed_out(seconds: float) -> ProviderError:
    """It is not retried, since the user's code may have done more than ask a model."""
    return ProviderError(str(http.timed_out(seconds)), may_be_charged=True)


def _printed_reply(text: str) -> Reply:
    """What a program prints is its output, unless it is `{"snapgold": ROW}` with the keys of a replay file's row."""
    if not _WHOLE_REPLY.match(text):
        return Reply(Output(text))
    try:
        return read_row({**parse_json(text)["snapgold"], "id": ""}).reply()
    except (ValueError, SnapgoldError) as error:
        raise ProviderError(f"the program printed a `snapgold` object that cannot be read: {error}") from None
