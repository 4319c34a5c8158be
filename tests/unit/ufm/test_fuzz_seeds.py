"""The fuzz targets' oracles hold on their seeds, so `make fuzz` keeps working although CI does not run it."""

import pytest

from tests.fuzz.inputs import SOURCES, load_check

SEEDS = sorted(SOURCES.glob("*/seeds/*"))


@pytest.mark.parametrize("seed", SEEDS, ids=lambda seed: f"{seed.parents[1].name}-{seed.name}")
def test_a_seed_passes_its_oracles(seed):
    load_check(seed.parents[1].name)(seed.read_bytes())
