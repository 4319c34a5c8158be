"""What the stand-in's parts share: ids, named records and refusals."""

import itertools

MODIFIED = 1_790_000_000_000  # the first modifiedDate


class Refusal(Exception):
    def __init__(self, text, status=400):
        super().__init__(text)
        self.status = status


def require(condition, text, status=400):
    if not condition:
        raise Refusal(text, status)


def reference(record):
    return {"id": record["id"], "name": record["name"]}


def by_id(records, number):
    require(int(number) in records, f"Nothing has the id {number}", 404)
    return records[int(number)]


class Catalogue:
    """Records that have only an id and a name."""

    def __init__(self, first_id, *names):
        self._ids, self._records = itertools.count(first_id), {}
        for name in names:
            self.add(name)

    def add(self, name):
        if name not in self._records:
            self._records[name] = {"id": next(self._ids), "name": name}
        return dict(self._records[name])

    def rows(self):
        return list(self._records.values())

    def resolve(self, written):
        """The record that a request refers to. None and an id of 0 are unset."""
        if not written or not (written.get("id") or written.get("name")):
            return None
        key = "id" if written.get("id") else "name"
        found = [record for record in self.rows() if str(record[key]) == str(written[key])]
        require(found, f"Unknown reference {written}")
        return dict(found[0])
