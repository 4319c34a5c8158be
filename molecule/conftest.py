from tests.lab.fixtures import fabric, lab, notebook  # noqa: F401
