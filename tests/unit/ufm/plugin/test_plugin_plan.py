from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import TelemetryError
from ansible_collections.aifabric.telemetry.plugins.module_utils.ufm.plugin.plan import plan, tag_of
from ansible_collections.aifabric.telemetry.plugins.module_utils.ufm.plugin.ufm_api import Plugin, find_plugin
from tests.modules import fail
from tests.servers import canned

TAGS = st.sampled_from(["1", "2"])
PLUGINS = st.just(Plugin()) | st.builds(Plugin, st.just(True), st.booleans(), st.booleans(), TAGS)


@given(PLUGINS, TAGS, st.booleans())
def test_a_plan_reaches_the_goal_and_changes_only_a_stopped_plugin(plugin, tag, configure):
    for step in plan("utm", plugin, "present", tag, configure=configure):
        assert plugin.added == (step != "add")
        assert (plugin.enabled or plugin.running) == (step == "disable")
        if step == "configure":
            configure = False
        elif step in ("add", "upgrade"):
            plugin = Plugin(added=True, tag=tag)
        else:
            assert step in ("enable", "disable")
            plugin = replace(plugin, enabled=step == "enable", running=step == "enable")
    assert (plugin, configure) == (Plugin(True, True, True, tag), False)
    assert plan("utm", plugin, "present", tag) == plan("utm", plugin, "present", None) == []


@pytest.mark.parametrize(
    ("plugin", "state", "cause"),
    [(Plugin(), "present", "not added"), (Plugin(), "verified", "absent"), (Plugin(True), "verified", "disabled")],
)
def test_without_an_image_the_plugin_must_be_there(plugin, state, cause):
    with pytest.raises(TelemetryError, match=cause):
        plan("utm", plugin, state, None)


@pytest.mark.parametrize(
    ("image", "tag"),
    [
        ("registry.test:5000/x86_64/ufm-plugin-utm:1.23.1-3", "1.23.1-3"),
        ("registry.test:5000/ufm-plugin-utm", "latest"),
        ("mellanox/ufm-plugin-utm2:1", None),
        ("ufm-plugin-utm@sha256:" + "0" * 64, None),
    ],
)
def test_the_tag_comes_from_the_image(image, tag):
    assert tag_of(image, "utm") == tag


def test_the_word_no_is_false():
    row = {"name": "utm", "is_added": True, "enabled": "No", "tag": "1", "status": "stopped", "tags": ["1"]}
    assert find_plugin([{"name": "tfs"}, row], "utm") == Plugin(added=True, tag="1", tags=("1",))


@pytest.mark.parametrize(
    ("reply", "options", "cause"),
    [
        ((200, {"error": "synthetic"}), {}, "not a list of plugins"),
        ((200, "<html>Log in</html>"), {}, "other than JSON"),
        ((302, ""), {}, "redirects are not followed"),
        ((200, []), {"username": "admin"}, "one of the two"),
        ((200, []), {"state": "absent"}, "purge_data"),
        ((200, []), {"name": "../utm"}, "plugin's name"),
        ((200, []), {"settings": {"log_level": "a;b"}}, "log_level"),
    ],
)
def test_bad_input_and_strange_replies_are_refused(reply, options, cause, tmp_path):
    with canned({"/ufmRestV3/plugin": reply}) as ufm:
        folders = {"data_root": tmp_path, "files_dir": tmp_path, "docker_host": tmp_path / "no.sock"}
        assert cause in fail("ufm_plugin", url=ufm.url, token="synthetic", **folders, **options)["msg"]
