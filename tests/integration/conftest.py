from tests.lab.fixtures import host, lab  # noqa: F401
