"""The command line. A command is a module with `add_arguments` and `run`, imported when used."""

import argparse
import gc
import io
import os
import re
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType
from typing import NoReturn

from embedkit.cli import terminal
from embedkit.errors import EmbedkitError, UsageError, did_you_mean

COMMANDS = {
    "build": "Turn a corpus, or a counts file, into word vectors.",
    "count": "Count a corpus once, for many builds to share.",
    "merge": "Add up counts or sketches that were counted apart.",
    "info": "Show what a file holds, and the command that rebuilds it.",
    "similar": "List a word's neighbours, or answer an analogy.",
    "evaluate": "Score vectors on similarity and analogy sets.",
    "explain": "List the contexts that mark a word, or that two words share.",
    "compare": "Compare weightings, reductions and dimensions on one count.",
    "plot": "Draw a labelled map of words.",
    "align": "Rotate one space onto another, and list the words that moved most.",
    "export": "Write vectors or counts in another tool's format.",
    "import": "Keep another tool's vectors in a file that opens at once.",
    "srl features": "Write a row of features for each candidate argument.",
    "srl train": "Train a semantic role labeller.",
    "srl predict": "Label the roles in a corpus, or in plain text.",
    "srl score": "Score predicted roles against gold ones.",
    "srl convert": "Write a corpus with roles in another layout.",
    "tag train": "Train a tagger of parts of speech, chunks or entities.",
    "tag predict": "Label the words of a file.",
    "tag score": "Score predicted labels against gold ones.",
    "fetch": "List or download the catalogued data sets.",
    "methods": "List the contexts, weightings and reductions, with their keys.",
    "demo": "Try it all on text that is already on this machine.",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        hint = ""
        if unknown := re.match(r"unrecognized arguments: (--[\w-]+)", message):
            known = set(re.findall(r"--[a-z-]+", self.format_help()))
            hint = did_you_mean(unknown[1], known)
            if unknown[1].startswith("--window") and "--context" in known:
                hint = " A window is given as in --context window:size=5."
        raise UsageError(f"{message[0].upper()}{message[1:]}.{hint} See `{self.prog} --help`.")


def _overview(group: str) -> str:
    shown = (item for item in COMMANDS.items() if item[0].startswith(group))
    commands = "".join(f"  {name:<14}{summary}\n" for name, summary in shown)
    return (
        "usage: embedkit COMMAND [options]\n\nWord vectors by counting.\n\n"
        f"commands:\n{commands}\n`embedkit COMMAND --help` lists a command's options."
    )


def _module(name: str) -> ModuleType:
    return import_module(f"embedkit.cli.{name.replace(' ', '_')}")


def parser_of(name: str) -> Parser:
    parser = Parser(prog=f"embedkit {name}", description=COMMANDS[name], allow_abbrev=False)
    _module(name).add_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    return parser


def _dispatch(name: str = "", *arguments: str, group: str = "") -> int:
    if not group and any(command.startswith(f"{name} ") for command in COMMANDS):
        return _dispatch(*arguments, group=f"{name} ")
    if name == "help":
        return _dispatch(*arguments, "--help", group=group)
    if name in ("", "-h", "--help"):
        print(_overview(group), file=sys.stdout if name else sys.stderr)
        return 0 if name else 2
    if name == "--version":
        from importlib.metadata import version

        print("embedkit", version("embedkit"))
        return 0
    if (name := group + name) not in COMMANDS:
        hint = did_you_mean(name, COMMANDS) or " See `embedkit --help`."
        raise UsageError(f"There is no command {name!r}.{hint}")
    command, parser = _module(name), parser_of(name)
    parse = parser.parse_args if "--" in arguments else parser.parse_intermixed_args
    given = parse(arguments)
    if hasattr(command, "check_order"):
        command.check_order(arguments, given)
    with terminal.reporting():
        command.run(given)
    sys.stdout.flush()
    return 0


def run(arguments: Sequence[str]) -> int:
    """Run a command, and turn whatever a user can cause into a message and an exit status."""
    try:
        return _dispatch(*arguments)
    except KeyboardInterrupt:
        return terminal.fail("Interrupted.", 130)
    except BrokenPipeError:
        terminal.discard(sys.stdout)
        return 0
    except EmbedkitError as error:
        return terminal.fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        return terminal.fail(f"{place}{error.strerror or error}.", 1)
    except MemoryError:
        return terminal.fail(
            "Out of memory. Set a ceiling with --memory, or lower --max-vocab or --dim.", 1
        )


def main() -> int:
    # BLAS threads would spin while we import, and `threads.using` never lets them work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Unwind on `kill`, so that a half-written file is removed.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = "utf-8" if stream.encoding == "ascii" else stream.encoding
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    # The libraries make very many lasting objects, which need not be searched for garbage
    # again and again as they load, nor at exit.
    gc.set_threshold(200_000)
    status = run(sys.argv[1:])
    gc.freeze()
    return status
