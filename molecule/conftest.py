from tests.lab.fixtures import lab, notebook  # noqa: F401
