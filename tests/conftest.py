"""Seeds Hypothesis, and lets tests import the collection by its full name."""

from ansible.plugins.loader import init_plugin_loader
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

init_plugin_loader()
