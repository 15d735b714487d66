"""The `pyglet-latin` command."""

import gc
import logging
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from io import TextIOWrapper
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from pyglet_latin import limits
from pyglet_latin.arguments import parse_arguments
from pyglet_latin.credentials import masked
from pyglet_latin.engine.options import arena_setting
from pyglet_latin.errors import PigError, located
from pyglet_latin.source import Source
from pyglet_latin.syntax.parameters import Parameters

if TYPE_CHECKING:
    from pyglet_latin.session import Session

_log = logging.getLogger("pyglet_latin")
_OBJECTS_BETWEEN_COLLECTIONS = 500_000


class _Terminated(KeyboardInterrupt):
    """SIGTERM, which cleans up as Ctrl-C does."""


def command() -> NoReturn:
    """`main` as a whole process. Looking for cycles among the libraries' objects would take a fifth of a second."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # NumPy's threads would spin beside those that do the work. Dask starts its workers with the same setting.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("_RJEM_MALLOC_CONF", arena_setting(os.process_cpu_count() or 1))
    status = main()
    gc.freeze()
    sys.exit(status)


def main(argv: Sequence[str] | None = None) -> int:
    options = parse_arguments(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, TextIOWrapper):
        # DUMP prints what STORE would write, whatever the locale.
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    try:
        with _messages_on_stderr(options.debug), _stopped_by_sigterm(), located(None):
            return _run(options)
    except KeyboardInterrupt as interrupt:
        print("interrupted", file=sys.stderr)
        return 128 + (signal.SIGTERM if isinstance(interrupt, _Terminated) else signal.SIGINT)
    except BrokenPipeError:
        # Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except Exception as error:
        from pyglet_latin.runtime.failures import print_failure

        print_failure(error, verbose=options.verbose)
        return 1


def _run(options: Namespace) -> int:
    if options.version:
        from importlib.metadata import version

        print(f"pyglet-latin {version('pyglet-latin')}")
        return 0
    from pyglet_latin.runtime.scripts import read_source

    parameters = Parameters({})
    for path in options.param_files:
        parameters.assign_all(read_source(path))
    for setting in options.params:
        parameters.assign(setting)
    if options.dryrun:
        _dry_run(options, parameters)
        return 0
    from pyglet_latin.runtime.interpreter import Quit

    with _session(options) as session, suppress(Quit), session.interpreter.in_script(options.script):
        if options.check:
            return _check(session, _source(options), parameters)
        if options.script or options.execute is not None or not sys.stdin.isatty():
            session.interpreter.run(_source(options), parameters)
        else:
            from pyglet_latin.shell import run_shell

            session.interpreter.result_size = options.result_size or None
            run_shell(session.interpreter, parameters, verbose=options.verbose)
    return 0


def _source(options: Namespace) -> Source:
    from pyglet_latin.runtime.scripts import decode_source, read_source

    if options.execute is not None:
        return Source("<-e>", f"{options.execute}\n;")
    if options.script:
        return read_source(options.script)
    return decode_source("<stdin>", sys.stdin.buffer.read(limits.SCRIPT_CHARACTERS + 1))


def _check(session: Session, source: Source, parameters: Parameters) -> int:
    from pyglet_latin.runtime.checking import check_script

    errors = check_script(session.interpreter, source, parameters)
    for error in errors:
        print(f"error: {error}\n", file=sys.stderr)
    verdict = f"has {len(errors)} error{'s' * (len(errors) > 1)}" if errors else "syntax OK"
    print(source.name, verdict, file=sys.stderr)
    return 1 if errors else 0


def _dry_run(options: Namespace, parameters: Parameters) -> None:
    """Like Pig, it also leaves the text beside a script."""
    text = parameters.expand(_source(options).whole()).text
    print(masked(text.removesuffix("\n;" if options.execute else "\n")), flush=True)
    if options.script and os.path.isfile(options.script):
        Path(path := f"{options.script}.substituted").write_text(text, encoding="utf-8")
        _log.info("wrote %s", path)


def _session(options: Namespace) -> Session:
    from pyglet_latin.session import Session

    from_files = {key: value for path in options.property_files for key, value in _properties(path).items()}
    return Session(
        scheduler=options.scheduler,
        workers=options.workers,
        threads=options.threads,
        memory_limit=options.memory_limit,
        dashboard=options.dashboard,
        temp_dir=options.temp_dir,
        settings=from_files | dict(options.settings),
        optimizer_off=options.optimizer_off,
    )


def _properties(path: str) -> dict[str, str]:
    import javaproperties

    from pyglet_latin.runtime.scripts import read_source

    try:
        return javaproperties.loads(read_source(path).text)
    except javaproperties.InvalidUEscapeError as error:
        raise PigError(f"{path} is not a properties file: {error}") from None


@contextmanager
def _messages_on_stderr(level: int) -> Iterator[None]:
    handler, outer = logging.StreamHandler(), _log.level
    _log.addHandler(handler)
    _log.setLevel(level)
    try:
        yield
    finally:
        _log.removeHandler(handler)
        _log.setLevel(outer)


@contextmanager
def _stopped_by_sigterm() -> Iterator[None]:
    def stop(*_: object) -> NoReturn:
        raise _Terminated

    outer = signal.signal(signal.SIGTERM, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, outer)
