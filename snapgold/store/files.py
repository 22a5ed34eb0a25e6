"""Writes that are whole or not at all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from snapgold.errors import SnapgoldError

TEMPORARY_SUFFIX = ".snapgold-tmp"

_BUFFER_BYTES = 2**16


def read_quickly(path: str) -> bytes:
    """Half the system calls of `Path.read_bytes`, which counts with thousands of goldens."""
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
    try:
        chunks = [os.read(descriptor, _BUFFER_BYTES)]
        while chunks[-1]:
            chunks.append(os.read(descriptor, _BUFFER_BYTES))
        return b"".join(chunks)
    finally:
        os.close(descriptor)


def append_quickly(path: Path, content: bytes) -> None:
    """Half the system calls of `Path.open`. Each lets another thread run, while all the callers wait for this one."""
    descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o666)
    try:
        os.write(descriptor, content)
    finally:
        os.close(descriptor)


def write_atomically(path: Path, chunks: bytes | Iterable[bytes], durable: bool = False) -> None:
    """`durable` also waits for the disk, so that the file survives a power cut."""
    temporary = path.with_name(f".{os.urandom(6).hex()}{TEMPORARY_SUFFIX}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("wb", buffering=_BUFFER_BYTES) as file:
            # Before anything is in it, so that a private file is never readable by others.
            with suppress(OSError):
                temporary.chmod(path.stat().st_mode)
            file.writelines([chunks] if isinstance(chunks, bytes) else chunks)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(temporary, path)
    except BaseException as error:
        with suppress(OSError):
            temporary.unlink()
        if isinstance(error, OSError):
            raise cannot_write(path, error) from None
        raise


def cannot_write(path: Path, error: OSError) -> SnapgoldError:
    return SnapgoldError(f"cannot write {path}: {error.strerror}. It was left as it was; mend that and run again.")


def state_folder(folder: Path) -> Path:
    """Makes `.snapgold/`, which ignores itself in git."""
    if not (folder / ".gitignore").is_file() or not (folder / ".gitignore").stat().st_size:
        write_atomically(folder / ".gitignore", b"*\n")
    return folder


@contextmanager
def locked(state: Path, name: str) -> Iterator[None]:
    """Keeps other snapgold processes of the same project waiting."""
    from filelock import FileLock

    path = state_folder(state) / f"{name}.lock"
    lock = FileLock(path)
    try:
        lock.acquire()
    except OSError as error:
        raise cannot_write(path, error) from None
    try:
        yield
    finally:
        lock.release()
