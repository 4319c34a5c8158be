"""The fabric with which the story starts."""

from tests.lab import inventory
from tests.lab.core import Lab

inventory.write(Lab.current(), cluster=False, hostlist="gpu[01-02]:8123:mlx5_0\ngpu02:8124:mlx5_1")
