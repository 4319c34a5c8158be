"""One bring-up TI on its host: its folder, its unit and its processes."""

from __future__ import annotations

import contextlib
import json
import os
import re
import subprocess
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ... import secrets
from ...errors import NotYet, TelemetryError
from ...host import removal, units
from ...service import data_dirs, folders, ini
from ...service.loop import rolling_back
from ...service.services import Step, digest
from ...waiting import wait_for
from ..ti.instances import TI, fill
from ..ti.samples import ask_for_samples
from . import processes
from .package import PackageStore
from .plan import INI_HOME, History, Observed, Revision, WantedInstance, name_of

SEARCH_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"  # systemd's
LOG_LINES = 15
GONE_AFTER = 3  # looks; a process shows no environment while it changes its program

# Supervisor gives up for good on a program that fails a few times, as a TI does while its HCA is down.
WAIT_THEN_RUN = (
    'hca=$1 devices=$2 left=300; cd "$3" || exit; shift 3; '
    'until grep -qs ACTIVE "$hca"/ports/*/state && ls "$devices"/umad* >/dev/null 2>&1; do '
    '[ $((left -= 1)) -gt 0 ] || { echo "$hca is not active, or has no umad device" >&2; exit 1; }; sleep 1; '
    'done; exec "$@"'
)


class Instance:
    def __init__(self, root: str, port: int, options: Mapping[str, Any]) -> None:
        self.port = port
        self.name = name_of(port)
        self.folder = folders.Folder(root, f"bringup/{port}", TI.ini_name, ("data", "revisions"))
        self._root = root
        self._home = self.folder.path
        self._revisions = self._home / "revisions"
        self._options = options

    def history(self) -> History:
        path = self._home / "history.json"
        try:
            stored = json.loads(folders.read_file(path) or "{}")
            revisions = {key: Revision(**stored[key]) for key in ("current", "previous", "removed") if stored.get(key)}
            return History(proven=bool(stored.get("proven")), returning=bool(stored.get("returning")), **revisions)
        except (AttributeError, TypeError, ValueError):
            raise TelemetryError(f"{path} is damaged. Delete it, and the next run sets the TI up anew.") from None

    def observe(self, *, present: bool) -> Observed:
        history, running = self.history(), processes.find(self._revisions)
        current = history.current
        if not (present and current):
            return Observed(history, None, running, None, self._unit(None).differs(False))
        probe = None
        if processes.listens(self._pids(current), self.port):
            probe = ask_for_samples(current.address, self.port, self._options["timeout"])
        return Observed(history, self.read_ini(current), running, probe, self._unit(current).differs(True))

    def read_ini(self, revision: Revision) -> str | None:
        return folders.read_file(self._ini_path(revision))

    def restart_command(self) -> list[str]:
        """Empty where no unit runs it."""
        unit = self._unit(None)
        return ["systemctl", "restart", unit.name] if units.systemd_runs() and unit.path.exists() else []

    def warnings(self) -> list[str]:
        current = self.history().current
        return self._unit(current).warnings(current is not None)

    def apply(self, step: Step, wanted: WantedInstance | None) -> None:
        history = self.history()
        if wanted and step.action in ("create", "recreate"):
            history = self._remember(history.replaced_by(self._prepare(wanted, history)))
        elif step.action == "roll_back":
            history = self._remember(history.rolled_back())
        with rolling_back(self.name, lambda: self._undo(history)):
            self._run(history, restart=step.action not in ("none", "enable"))

    def _undo(self, history: History) -> str | None:
        if history.proven or not history.previous:
            return None
        self._run(self._remember(history.rolled_back()), restart=True)
        return f"{self.name} was rolled back, and serves from its previous package and settings."

    def remove(self, *, purge: bool) -> None:
        self._stop()
        self._unit(None).apply(False)
        if purge:
            data_dirs.purge(self.folder)
        elif self.folder.is_ours:
            self._remember(History(removed=self.history().latest))

    def _remember(self, history: History) -> History:
        """Comes before the processes change, so that the next run can complete a killed one."""
        folders.write_file(self._home / "history.json", json.dumps({"format": 1, **asdict(history)}) + "\n")
        return history

    def _prepare(self, wanted: WantedInstance, history: History) -> Revision:
        """Sets a new revision up beside the running one, which is not touched."""
        taken = [each.number for each in (*history.revisions, history.removed) if each]
        revision = replace(wanted.revision, number=1 + max(taken, default=0))
        folder = self._folder_of(revision)
        self.folder.create()
        processes.stop(self._revisions, folder.name)
        self._discard_revision(folder.name)
        with folders.using(folder):
            folder.mkdir()
        data_dirs.prepare(self.folder, revision.options["data_dir"])
        try:
            self._initialize(revision)
            text = ini.edit(self._generated(self._ini_path(revision)), wanted.settings, INI_HOME)
            folders.write_file(self._ini_path(revision), text)
            self._bound_logs(revision)
        except TelemetryError as error:
            raise self._with_logs(error, revision) from None
        return replace(revision, ini_digest=digest(ini.values(text)))

    def _initialize(self, revision: Revision) -> None:
        remedy = "Check that the package is the right one, and init_command."
        try:
            code = self._spawn(revision, self._command(revision, "init_command"), "init.log").wait(
                self._options["timeout"]
            )
        except subprocess.TimeoutExpired:
            raise TelemetryError(
                f"The init of {self.name} did not end. {remedy} If it is slow, raise timeout."
            ) from None
        finally:
            processes.stop(self._revisions, str(revision.number))
        if code:
            raise TelemetryError(f"The init of {self.name} exited with status {code}. {remedy}")

    def _generated(self, path: Path) -> str:
        if text := folders.read_file(path):
            return text
        raise TelemetryError(f"The init of {self.name} did not write {path}. Check the package, and init_command.")

    def _bound_logs(self, revision: Revision) -> None:
        limits = {"maxbytes": revision.options["log_max_bytes"], "backups": revision.options["log_max_files"] - 1}
        prefixes = [("supervisord", "")]
        prefixes += [(program, stream) for program in self._programs(revision) for stream in ("stdout_", "stderr_")]
        settings = [
            ini.Setting(f"{prefix}logfile_{key}", str(value), section)
            for section, prefix in prefixes
            for key, value in limits.items()
        ]
        # The host's TIs must not share these files.
        folder = self._folder_of(revision)
        own = {"logfile": folder / "supervisord.log", "pidfile": folder / "supervisord.pid", "childlogdir": folder}
        settings += [ini.Setting(key, str(path), "supervisord") for key, path in own.items()]
        if text := folders.read_file(self._supervisor_path(revision)):
            folders.write_file(self._supervisor_path(revision), ini.edit(text, settings, "supervisord"))

    def _programs(self, revision: Revision) -> list[str]:
        entries = ini.entries(folders.read_file(self._supervisor_path(revision)) or "")
        return sorted({entry.section for entry in entries if entry.section.startswith("program:")})

    def _run(self, history: History, *, restart: bool) -> None:
        revision = history.current
        if revision is None:
            return
        if restart:
            self._stop()
            data_dirs.gather(self.folder, revision.options["data_dir"])
            log = self._folder_of(revision) / "supervisord.log"
            with contextlib.suppress(FileNotFoundError):  # an earlier start's failure must not count for this one
                log.replace(log.with_name("supervisord.log.old"))
        unit = self._unit(revision)
        unit.apply(True)
        if restart and units.systemd_runs() and unit.writable:
            units.systemctl("daemon-reload")  # a killed run may have written the unit and no more
            units.systemctl("restart", unit.name)
        elif restart:
            self._spawn(revision, self._unit_command(revision), "start.log", stdout=False)
        self._prove(revision)
        self._remember(replace(history, proven=True, returning=False))
        for number in folders.numbered_folders(self._revisions) - {each.number for each in history.revisions}:
            self._discard_revision(str(number))

    def _discard_revision(self, name: str) -> None:
        """One that cannot be deleted, or lies behind a link or a mount, stays."""
        with contextlib.suppress(OSError, TelemetryError):
            removal.remove(self._home, f"{self._revisions.name}/{name}")

    def _stop(self) -> None:
        unit = self._unit(None)
        if units.systemd_runs() and unit.writable and unit.path.exists():
            units.systemctl("stop", unit.name)
        processes.stop(self._revisions)

    def _spawn(self, revision: Revision, command: list[str], log: str, stdout: bool = True) -> subprocess.Popen[bytes]:
        """In a session of its own, and with none of our streams, so that it outlasts the SSH connection."""
        folder = self._folder_of(revision)
        environment = {"PATH": SEARCH_PATH, "HOME": str(folder), processes.MARK: os.path.realpath(folder)}
        try:
            with (folder / log).open("wb") as stream:
                return subprocess.Popen(
                    command,
                    cwd=PackageStore(self._root).home(revision.package),
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=stream if stdout else subprocess.DEVNULL,
                    stderr=stream,
                    start_new_session=True,
                )
        except OSError as error:
            raise TelemetryError(
                f"{self.name} cannot run {command[0]}: {error}. Check the package, and the commands."
            ) from None

    def _prove(self, revision: Revision) -> None:
        misses = 0

        def look() -> None:
            nonlocal misses
            pids = self._pids(revision)
            misses = 0 if pids else misses + 1
            if misses >= GONE_AFTER or self._supervisor_gave_up(revision):
                raise TelemetryError(f"{self.name} keeps exiting. Check its package and settings, and run again.")
            if not processes.listens(pids, self.port):
                raise NotYet(f"It does not listen on port {self.port}.")
            if problem := ask_for_samples(revision.address, self.port, self._options["timeout"]).problem:
                raise NotYet(problem)

        remedy = "If it is only slow to start, raise wait_timeout."
        try:
            what = f"{self.name} to {TI.goal}"
            wait_for(look, timeout=self._options["wait_timeout"], what=what, remedy=remedy, interval=0.5)
        except TelemetryError as error:
            raise self._with_logs(error, revision) from None

    def _supervisor_gave_up(self, revision: Revision) -> bool:
        """On every program: which of them serves the samples is the package's own business."""
        this_start = _tail(self._folder_of(revision) / "supervisord.log").rpartition("supervisord started")[2]
        failed = set(re.findall(r"gave up: (\S+) entered FATAL", this_start))
        return bool(failed) and len(failed) >= len(self._programs(revision))

    def _with_logs(self, error: TelemetryError, revision: Revision) -> TelemetryError:
        known = ini.secrets_in(folders.read_file(self._ini_path(revision)) or "")
        message = str(error)
        for path in sorted(self._folder_of(revision).rglob("*.log")):
            if lines := secrets.scrub(_tail(path), known).splitlines()[-LOG_LINES:]:
                message += f"\n{path.name} ends with:\n" + "\n".join(lines)[-2000:]
        return TelemetryError(secrets.scrub(message, known))

    def _unit(self, revision: Revision | None) -> units.UnitFiles:
        """With no revision, it serves only to remove the unit."""
        name = f"{self.name}-{digest(os.path.realpath(self._root))[:8]}.service"
        if revision is None:
            return units.UnitFiles(name)
        text = units.render(
            f"UFM Telemetry instance on port {self.port}",
            self._unit_command(revision),
            self._root,
            unit=["Wants=network-online.target", "After=network-online.target"],
            service=["Type=exec", "Restart=always", "TimeoutStopSec=30", "LimitMEMLOCK=infinity", "LimitSTACK=64M"],
        )
        return units.UnitFiles(name, text)

    def _unit_command(self, revision: Revision) -> list[str]:
        mark = f"{processes.MARK}={os.path.realpath(self._folder_of(revision))}"
        places = [
            os.path.join(revision.options["sysfs_root"], "class/infiniband", revision.hca),
            os.path.join(revision.options["dev_root"], "infiniband"),
            str(PackageStore(self._root).home(revision.package)),
        ]
        start = self._command(revision, "start_command")
        return ["/usr/bin/env", mark, "/bin/sh", "-c", WAIT_THEN_RUN, self.name, *places, *start]

    def _command(self, revision: Revision, option: str) -> list[str]:
        values = {
            "package_dir": PackageStore(self._root).home(revision.package),
            "telemetry_dir": self._folder_of(revision),
            "data_dir": self.folder.place("data", revision.options["data_dir"]),
            "sample_rate": revision.options["sample_rate"],
            "hca": revision.hca,
            "port": self.port,
        }
        return [fill(word, **values) for word in revision.options[option]]

    def _pids(self, revision: Revision) -> list[int]:
        return [pid for pid, name in processes.find(self._revisions).items() if name == str(revision.number)]

    def _folder_of(self, revision: Revision) -> Path:
        return self._revisions / str(revision.number)

    def _ini_path(self, revision: Revision) -> Path:
        return self._folder_of(revision) / "conf" / TI.ini_name

    def _supervisor_path(self, revision: Revision) -> Path:
        return self._folder_of(revision) / "conf" / "supervisord.conf"


def _tail(path: Path) -> str:
    with contextlib.suppress(OSError), path.open("rb") as stream:
        stream.seek(max(0, path.stat().st_size - 2**16))
        return stream.read(2**16).decode(errors="replace")
    return ""
