"""Free space, counted for each file system."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from dataclasses import dataclass

MB = 2**20
LEAST_FREE = 64 * MB  # or a hundredth of a small file system


@dataclass(frozen=True)
class Need:
    folder: str  # it need not exist yet
    size: int  # bytes
    purpose: str
    remedy: str  # the alternative to freeing space


def shortages(needs: Iterable[Need]) -> list[str]:
    """A fault for each file system that cannot hold all that is meant for it."""
    by_device: dict[int, list[Need]] = {}
    for need in needs:
        by_device.setdefault(os.stat(_nearest(need.folder)).st_dev, []).append(need)
    faults = []
    for together in by_device.values():
        free = shutil.disk_usage(_nearest(together[0].folder)).free
        if free < sum(need.size for need in together):
            wanted = " and ".join(f"{-(-need.size // MB)} MB in {need.folder} for {need.purpose}" for need in together)
            remedies = ", or ".join(need.remedy for need in together)
            faults.append(f"Too little disk: {free // MB} MB free, and {wanted} needed. Free some, or {remedies}.")
    return faults


def full(folders: Iterable[str]) -> list[str]:
    """A sentence for each file system that can take no more data."""
    faults = []
    for folder in {os.stat(_nearest(each)).st_dev: each for each in reversed(list(folders))}.values():
        stat = os.statvfs(_nearest(folder))
        free, size = stat.f_bavail * stat.f_frsize, stat.f_blocks * stat.f_frsize
        if free < min(LEAST_FREE, size / 100):
            faults.append(f"The disk of {folder} is full: {free // MB} MB of {size // MB} MB are free.")
        elif stat.f_files and not stat.f_favail:
            faults.append(f"The disk of {folder} is full: it has no inode left.")
    return faults


def _nearest(path: str) -> str:
    path = os.path.abspath(path)
    while not os.path.exists(path):
        path = os.path.dirname(path)
    return path
