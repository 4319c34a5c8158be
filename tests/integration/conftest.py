from tests.lab.fixtures import fabric, host, lab  # noqa: F401
