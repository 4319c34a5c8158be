import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.aifabric.telemetry.plugins.module_utils.docker.image_choices import (
    ARCHITECTURES,
    choose,
    parse,
)
from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import InvalidInput


@pytest.mark.parametrize(
    ("image", "architecture", "chosen"),
    [
        (" ti:1 ", "s390x", "ti:1"),
        ({"x86_64": "ti:1", "aarch64": "my images/arm.tgz"}, "arm64", "my images/arm.tgz"),
        ({"x86_64": "ti:1", "amd64": "ti:1", "arm64": ""}, "amd64", "ti:1"),
    ],
)
def test_the_host_gets_its_own(image, architecture, chosen):
    assert choose(parse(image), architecture) == chosen


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        ({}, "image is not set"),
        (["ti:1"], "Give an image's name"),
        ({"arm": "ti:1"}, "unknown architecture 'arm'"),
        ({"arm64": "ti:1", "x86_64": "ti 1"}, r"image\[x86_64\] is 'ti 1'"),
        ({"arm64": "ti:1", "aarch64": "ti:2"}, "two entries for arm64"),
        ({"x86_64": "ti:1", "aarch64": None}, "host is arm64, and image has an entry for amd64 only"),
    ],
)
def test_refusals(image, cause):
    with pytest.raises(InvalidInput, match=cause):
        choose(parse(image), "arm64")


@given(st.dictionaries(st.sampled_from([*ARCHITECTURES, "any"]), st.none() | st.integers() | st.text("ab:. ")))
def test_no_host_gets_another_architecture_s_image(image):
    with contextlib.suppress(InvalidInput):
        assert choose(parse(image), "arm64") in [str(image.get(key)).strip() for key in ("arm64", "aarch64")]
