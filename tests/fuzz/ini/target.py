"""The input is an ini file. Lines such as `!key=value`, `!section/key=value` and `!key` (remove) are the settings."""

from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import InvalidInput
from ansible_collections.aifabric.telemetry.plugins.module_utils.secrets import scrub
from ansible_collections.aifabric.telemetry.plugins.module_utils.service import ini

BOOLEANS = {"True": True, "False": False}
SPELLINGS = {True: ("1", "true"), False: ("0", "false")}


def split(data):
    text, *commands = data.decode(errors="surrogateescape").split("\n!")
    given = {}
    for command in commands[:8]:
        name, equals, value = command.removesuffix("\n").partition("=")
        section, slash, key = name.rpartition("/")
        if slash and not isinstance(given.get(section), dict):
            given[section] = {}
        (given[section] if slash else given)[key] = BOOLEANS.get(value, value) if equals else None
    return text, given


def check(data):
    text, given = split(data)
    settings, faults = ini.parse_settings(given)
    assert bool(settings or faults) == bool(given)
    assert not scrub(f"{text}\nm_key=hunter2").endswith("hunter2")
    for home in ("ibdiagnet", None):
        try:
            edited = ini.edit(text, settings, home)
        except InvalidInput:
            continue
        assert ini.edit(edited, settings, home) == edited, "a second edit changes the file"
        before, after = ini.entries(text), ini.entries(edited)
        assert_in_force(after, settings)
        assert_others_untouched(text, before, edited, after, settings)
        if home is None:
            assert [(e.line, e.section, e.key) for e in after] == [(e.line, e.section, e.key) for e in before]


def names(setting, entry):
    return setting.key.lower() == entry.key.lower() and (setting.section or entry.section).lower() == entry.section


def assert_in_force(after, settings):
    """A key's last setting overrides the others."""
    for setting in {setting.key.lower(): setting for setting in settings}.values():
        found = [entry.value for entry in after if names(setting, entry)]
        if setting.value is None:
            assert not found or setting.section is None
        elif isinstance(setting.value, bool):
            assert any(value.lower() in SPELLINGS[setting.value] for value in found)
        else:
            assert setting.value in found


def assert_others_untouched(text, before, edited, after, settings):
    def others(entries):
        return [(e.section, e.key, e.value) for e in entries if not any(names(setting, e) for setting in settings)]

    assert others(after) == others(before)
    named = {entry.line for entry in before if any(names(setting, entry) for setting in settings)}
    *whole, last = ["" if number in named else f"{line}\n" for number, line in enumerate(text.split("\n"))]
    remaining = iter(f"{line}\n" for line in edited.split("\n"))
    assert all(line in remaining for line in whole if line), "a line is lost, changed or moved"
    assert last in ("", "\n") or any(line.startswith(last[:-1]) for line in remaining)
