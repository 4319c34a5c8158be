from content import build


def test_the_roles_files_are_current():
    assert build.stale(build.OUTPUT, build.files()) == [], "Run python -m content.build."


def test_the_build_is_deterministic():
    assert build.files() == build.files()


def test_changed_missing_and_leftover_files_are_found_and_repaired(tmp_path):
    built = {"rules/a.yml": "a", "rules/b.yml": "b", "dashboards/c.json": "c"}
    build.write(tmp_path, {"rules/a.yml": "older", "dashboards/c.json": "c", "parameters/gone.yml": "x"})
    assert build.stale(tmp_path, built) == ["parameters/gone.yml", "rules/a.yml", "rules/b.yml"]
    build.write(tmp_path, built)
    assert {str(path.relative_to(tmp_path)): path.read_text() for path in tmp_path.glob("*/*")} == built
