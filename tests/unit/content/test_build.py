from content import build


def test_the_roles_files_are_current():
    assert build.stale(build.OUTPUT, build.files()) == [], "Run python -m content.build."


def test_the_build_is_deterministic():
    assert build.files() == build.files()


def test_changed_missing_and_leftover_files_are_found_and_repaired(tmp_path):
    built = {"a.json": "a", "b.json": "b", "c.json": "c"}
    build.write(tmp_path, {"a.json": "older", "c.json": "c", "gone.json": "x"})
    assert build.stale(tmp_path, built) == ["a.json", "b.json", "gone.json"]
    build.write(tmp_path, built)
    assert {str(path.relative_to(tmp_path)): path.read_text() for path in tmp_path.glob("*")} == built
