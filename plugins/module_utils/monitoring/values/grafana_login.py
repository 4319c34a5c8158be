"""Grafana's admin password: generated once, and rotated on request.

Grafana reads its Secret only when it creates its database. So a rotation counts up a number on the Secret, which
becomes an annotation of the pod, and the restarted container resets the password before it starts the server. The
Secret keeps the earlier passwords until that pod is ready.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from ...errors import InvalidInput, NotYet
from ...kube.client import Json, dig, name_of
from .credentials import SecretPlan, annotations_of, data_of, encode

USER, PASSWORD = "admin-user", "admin-password"
EARLIER = "admin-password-before-"
ROTATION = "aifabric.telemetry/login-rotation"
VERSION = "aifabric.telemetry/login-version"
SHORTEST = 8
# Grafana's program takes a password on its command line or its input, and only a shell can feed the input. The image
# may have none, so the pod brings one. This tag is linked statically, and chart 70.4.1 runs it anyway.
_BUSYBOX = "library/busybox:1.31.1"
_SHELL = "aifabric-shell"  # the init container, its volume and the folder
# In Grafana's own container, which has the image, the volume and the database settings. printf is built into the
# shell, so the password is on no command line. Only the images with a shell have /run.sh.
RESET_AND_START = (
    'printf "%s\\n" "$GF_SECURITY_ADMIN_PASSWORD" | grafana cli --homepath "$GF_PATHS_HOME" '
    '--config "$GF_PATHS_CONFIG" admin reset-admin-password --password-from-stdin || exit; '
    '[ -x /run.sh ] && exec /run.sh "$@"; '
    'exec grafana server --homepath "$GF_PATHS_HOME" --config "$GF_PATHS_CONFIG" --packaging=docker "$@"'
)
_LISTS = ("extraInitContainers", "extraEmptyDirMounts")


@dataclass(frozen=True)
class PasswordRequest:
    password: str | None = field(default=None, repr=False)
    version: str | None = None

    def __post_init__(self) -> None:
        if self.password and self.version:
            raise InvalidInput("Give grafana_password or grafana_password_version, not both.")
        if self.password and (len(self.password) < SHORTEST or not self.password.isprintable()):
            raise InvalidInput(f"Give a grafana_password of at least {SHORTEST} characters, on one line.")

    def __bool__(self) -> bool:
        return bool(self.password or self.version)


def plan(
    name: str, seen: Json | None, asked: PasswordRequest, first: dict[str, str], *, has_database: bool
) -> SecretPlan:
    """`first` is the encoded login of a new Secret, with a fresh password."""
    held = data_of(seen)
    data = {**first, **{key: value for key, value in held.items() if not key.startswith(EARLIER)}}
    marks = {key: value for key, value in annotations_of(seen).items() if key in (ROTATION, VERSION)}
    if asked.password:
        data.update(encode({PASSWORD: asked.password}))
    elif asked.version and asked.version != marks.get(VERSION):
        data[PASSWORD], marks[VERSION] = first[PASSWORD], asked.version
    interim = {}
    if asked and data[PASSWORD] != held.get(PASSWORD) and (held or has_database):
        marks[ROTATION] = str(int(marks.get(ROTATION, "0")) + 1)
        interim[EARLIER + marks[ROTATION]] = held.get(PASSWORD, "")
    return SecretPlan(name, seen, data, interim, marks)


def is_rotated(login: SecretPlan) -> bool:
    return ROTATION in login.annotations


def shell_image(asked: Json) -> str:
    """From where the chart takes its own busybox."""
    registry = dig(asked, "global", "imageRegistry") or dig(asked, "grafana", "initChownData", "image", "registry")
    return f"{registry or 'docker.io'}/{_BUSYBOX}"


def values(login: SecretPlan, asked: Json) -> Json:
    """To merge over `asked`, whose lists they extend."""
    if not is_rotated(login):
        return {}
    grafana = asked["grafana"]
    folder = {"name": _SHELL, "mountPath": f"/{_SHELL}"}
    copy = {
        "name": _SHELL,
        "image": shell_image(asked),
        "command": ["cp", "/bin/busybox", f"/{_SHELL}/sh"],
        "volumeMounts": [folder],
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "capabilities": {"drop": ["ALL"]},
            "seccompProfile": {"type": "RuntimeDefault"},
        },
    }
    return {
        "grafana": {
            "command": [f"/{_SHELL}/sh", "-c", RESET_AND_START, "grafana"],
            "podAnnotations": {ROTATION: login.annotations[ROTATION]},
            **{key: [*(grafana.get(key) or []), ours] for key, ours in zip(_LISTS, (copy, folder))},
        }
    }


def without_rotation(stored: Json) -> Json:
    """A release's values without what `values` put there, in this version or an earlier one."""
    if dig(stored, "grafana", "podAnnotations", ROTATION) is None:
        return stored
    grafana = stored["grafana"]
    theirs: Json = {key: [item for item in grafana.get(key) or [] if dig(item, "name") != _SHELL] for key in _LISTS}
    theirs["podAnnotations"] = {key: value for key, value in grafana["podAnnotations"].items() if key != ROTATION}
    rest = {key: value for key, value in grafana.items() if key not in (*theirs, "command")}
    return {**stored, "grafana": {**rest, **{key: value for key, value in theirs.items() if value}}}


def obstacles(grafana: Json) -> list[str]:
    """The user's values of Grafana that would keep a rotation from reaching it."""
    found = ["command"] if grafana.get("command") else []
    if dig(grafana, "admin", "passwordKey") not in (None, PASSWORD):
        found.append("admin.passwordKey")
    own = ("GF_SECURITY_ADMIN_PASSWORD", "GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION")
    return found + [f"env.{name}" for name in grafana.get("env") or {} if name.startswith(own)]


def require_restarted(workloads: list[Json], login: SecretPlan) -> None:
    if not workloads:
        raise NotYet("The release has no Grafana.")
    for workload in workloads:
        subject, status = f"Grafana {name_of(workload)}", workload.get("status") or {}
        if annotations_of(workload["spec"]["template"]).get(ROTATION) != login.annotations[ROTATION]:
            raise NotYet(f"{subject} does not have the new pod template.")
        if status.get("observedGeneration") != workload["metadata"]["generation"]:
            raise NotYet(f"{subject} has not begun to restart.")
        wanted = max(workload["spec"]["replicas"], 1)
        pods, updated, ready = (status.get(count, 0) for count in ("replicas", "updatedReplicas", "readyReplicas"))
        if (pods, updated, ready) != (wanted,) * 3 or status.get("currentRevision") != status.get("updateRevision"):
            raise NotYet(f"{subject} has {updated} of {wanted} pods updated, and {ready} ready.")
