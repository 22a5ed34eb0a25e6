"""Runs a command in this process as if it had its own, since starting Python costs more than most commands do."""

import gc
import importlib
import linecache
import os
import signal
import sys
import tempfile
import threading
import traceback
from contextlib import ExitStack, chdir, contextmanager
from unittest import mock

import pytest

TIMEOUT_SECONDS = 180
# Prefixes of the variables that Python, or a library, reads only as it starts.
_READ_AT_START = ("PYTHON", "LC_", "LANG", "TZ", "HF_")
# What plugins add to, by module.
_REGISTRIES = {"snapgold.checks.registry": "CHECKS", "snapgold.providers.registry": "_SCHEMES"}


def is_possible(changed_variables):
    """The working folder and the streams belong to the whole process, so only one thread may borrow them."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    return on_main_thread and not any(name.startswith(_READ_AT_START) for name in changed_variables)


def run(main, argv, cwd, env, own_folder):
    """The exit code, standard output and standard error."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err, open(os.devnull) as nothing:
        code = run_with_streams(main, argv, cwd, env, own_folder, (nothing, out, err))
        out.seek(0)
        err.seek(0)
        return code, out.read(), err.read()


def run_with_streams(main, argv, cwd, env, own_folder, streams):
    """The exit code. Modules that were imported from `own_folder` are forgotten afterwards."""
    stdin, stdout, stderr = streams
    with (
        chdir(cwd),
        mock.patch.dict(os.environ, env, clear=True),
        mock.patch.multiple(sys, argv=argv, dont_write_bytecode="PYTHONDONTWRITEBYTECODE" in env),
        _stream("stdin", 0, stdin, "r"),
        _stream("stdout", 1, stdout, "w"),
        _stream("stderr", 2, stderr, "w"),
        _own_modules(own_folder),
        _own_snapgold_state(),
        _own_signals_and_collector(),
    ):
        return _exit_code(main)


def _exit_code(main):
    try:
        return int(main() or 0)
    except SystemExit as exit_:
        if not isinstance(exit_.code, str):
            return int(exit_.code or 0)
        print(exit_.code, file=sys.stderr)
    except Exception:
        traceback.print_exc()
    return 1


@contextmanager
def _stream(name, descriptor, file, mode):
    """The descriptor is redirected too, for the programs that the command starts."""
    saved = os.dup(descriptor)
    os.dup2(file.fileno(), descriptor)
    try:
        with (
            open(descriptor, mode, buffering=1, encoding="utf-8", closefd=False) as stream,
            mock.patch.object(sys, name, stream),
        ):
            yield
    finally:
        os.dup2(saved, descriptor)
        os.close(saved)


@contextmanager
def _own_modules(folder):
    before = dict(sys.modules)
    # The suite's own conftest would hide the project's.
    sys.modules.pop("conftest", None)
    importlib.invalidate_caches()
    linecache.clearcache()
    with mock.patch.object(sys, "path", list(sys.path)):
        try:
            yield
        finally:
            for name in sys.modules.keys() - before.keys():
                if _lies_in(sys.modules[name], folder):
                    del sys.modules[name]
            sys.modules.update(before)


def _lies_in(module, folder):
    attributes = getattr(module, "__dict__", {})
    places = [attributes["__file__"]] if attributes.get("__file__") else attributes.get("__path__", [])
    return isinstance(attributes.get("__name__"), str) and any(str(place).startswith(str(folder)) for place in places)


@contextmanager
def _own_snapgold_state():
    with ExitStack() as stack:
        for module, name in _REGISTRIES.items():
            stack.enter_context(mock.patch.dict(getattr(importlib.import_module(module), name)))
        _clear_caches()
        stack.callback(_clear_caches)
        yield


def _clear_caches():
    for name, module in list(sys.modules.items()):
        if name.startswith("snapgold."):
            for value in list(vars(module).values()):
                # Libraries keep async clients for the life of a process, and those are bound to this one loop.
                if hasattr(type(value), "cache_clear") and value.__name__ != "_shared_loop":
                    value.cache_clear()


@contextmanager
def _own_signals_and_collector():
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGALRM)}
    thresholds = gc.get_threshold()
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail("the command did not end"))
    signal.alarm(TIMEOUT_SECONDS)
    # pytest collects garbage as it ends, and should not walk through all that the suite has loaded.
    gc.freeze()
    try:
        yield
    finally:
        signal.alarm(0)
        gc.unfreeze()
        gc.set_threshold(*thresholds)
        for number, handler in handlers.items():
            signal.signal(number, handler)
