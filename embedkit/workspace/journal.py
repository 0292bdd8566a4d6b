"""The finished steps of a job, as JSON that points at files of arrays."""

import json
from collections.abc import Iterable
from typing import Any

from embedkit.progress import log
from embedkit.workspace.folder import LOCK, Folder
from embedkit.workspace.held import Extent, File, OnDisk, checksum, held_in


def _entry(held: OnDisk) -> dict[str, Any]:
    return {"file": held.file.path.name, "extents": held.extents, "checksum": held.checksum}


class Journal:
    """`job` says what the steps were made from. Steps of any other job are thrown away."""

    def __init__(self, folder: Folder, job: str) -> None:
        self._folder, self._job = folder, job
        self.steps: dict[str, Any] = self._recover() if folder.journal.exists() else {}
        needed = {held.file.path for held in held_in(list(self.steps.values()))}
        for path in folder.path.iterdir():
            if path not in needed and path.name != LOCK and not (needed and path == folder.journal):
                path.unlink()

    def _held(self, entry: dict[str, Any]) -> OnDisk | dict[str, Any]:
        if "file" not in entry:
            return entry
        extents = [Extent(*extent) for extent in entry["extents"]]
        return OnDisk(File(self._folder.path / entry["file"]), extents, entry["checksum"])

    def _recover(self) -> dict[str, Any]:
        try:
            stored = json.loads(self._folder.journal.read_bytes(), object_hook=self._held)
            if stored["job"] != self._job:
                log.warning("The input or the options have changed, so this run starts afresh.")
                return {}
            if all(checksum(list(h)) == h.checksum for h in held_in([*stored["steps"].values()])):
                log.warning(f"Resuming from the work in {self._folder.path}.")
                return dict(stored["steps"])
        except (OSError, ValueError):
            pass
        log.warning("The interrupted run's work is damaged, so this one starts afresh.")
        return {}

    def write(self, step: str, value: Any, replaces: Iterable[str]) -> None:
        steps = {name: old for name, old in self.steps.items() if name not in replaces}
        steps[step] = value
        draft = self._folder.journal.with_suffix(".part")
        draft.write_text(json.dumps({"job": self._job, "steps": steps}, default=_entry))
        draft.replace(self._folder.journal)
        self.steps = steps  # Only now may the files of the older steps go.

    def discard(self) -> None:
        self._folder.journal.unlink(missing_ok=True)
        self.steps = {}
