"""Our tags on the images that a service may go back to. The containerd store drops an image that loses its last tag."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Collection

from ..errors import TelemetryError
from .engine import Engine, Gone

_ONE_AT_A_TIME = threading.Lock()  # services share images, and an engine fails a listing that meets a removal


def _repository(name: str) -> str:
    return f"localhost/aifabric-pinned/{name}"  # Podman would add the localhost itself


def _tag(image_id: str) -> str:
    return image_id.rpartition(":")[2][:12]


def add(engine: Engine, name: str, image_id: str) -> None:
    with contextlib.suppress(Gone), engine.trying(f"keep the image of {name}"):
        engine.api.tag(image_id, _repository(name), _tag(image_id), force=True)


def keep_only(engine: Engine, name: str, image_ids: Collection[str]) -> None:
    wanted = {f"{_repository(name)}:{_tag(image_id)}": image_id for image_id in image_ids}
    with _ONE_AT_A_TIME:
        with engine.trying("list images"):
            tags = {tag for image in engine.api.images(_repository(name)) for tag in image.get("RepoTags") or []}
        for tag in wanted.keys() - tags:
            add(engine, name, wanted[tag])
        for tag in tags - wanted.keys():
            if tag.startswith(f"{_repository(name)}:"):
                # The engine refuses where this is the last tag of an image that some other container uses.
                with contextlib.suppress(TelemetryError), engine.trying(f"remove the tag {tag}"):
                    engine.api.remove_image(tag)


def reference(engine: Engine, image_name: str, image_id: str) -> str:
    """The name where it still means that image, since `docker ps` shows what a container was made from."""
    with contextlib.suppress(TelemetryError), engine.trying(f"inspect the image {image_name}"):
        if engine.api.inspect_image(image_name)["Id"] == image_id:
            return image_name
    return image_id
