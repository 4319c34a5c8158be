"""The links that Prometheus knows of, which are the same for TIs and DPUs."""

from __future__ import annotations

from .findings import UNKNOWN, Json, Step, broken, unchecked

LINKS = ("target", "sample")
JOBS = {"TI": "ufm-telemetry", "DPU": "dts-metrics"}


class Scrapes:
    def __init__(self, prometheus: Json) -> None:
        seen = prometheus["seen"]
        self.name: str = prometheus["name"]
        self.uses_srv = bool(prometheus.get("srv"))
        self._answered = "not_fresh" in seen
        self._fresh = {"TI": set(seen.get("fresh_tis") or []), "DPU": set(seen.get("fresh_dpus") or [])}
        self._problems = {(problem["kind"], problem["name"]): problem for problem in seen.get("not_fresh") or []}
        self._job_sizes = seen.get("job_sizes") or {}

    def is_fresh(self, kind: str, name: str) -> bool:
        return name in self._fresh[kind]

    def steps(self, kind: str, name: str, *, add: str, add_all: str, restart: str = "") -> list[Step]:
        """The commands add its target, add those of a whole job, and restart it."""
        if self.is_fresh(kind, name):
            return [Step(link) for link in LINKS]
        problem = self._problems.get((kind, name))
        if problem is None:
            why = "Prometheus was not asked about it." if self._answered else "Prometheus could not be asked."
            return unchecked(LINKS, self.name, why)
        cause, said = problem["cause"], f"Prometheus says of it: {problem['detail'].rpartition('; ')[0]}."
        if cause == "not_scraped":
            return [Step("target"), Step("sample", UNKNOWN, detail="Prometheus has yet to scrape it. Verify again.")]
        if cause == "no_target" and not self._job_sizes.get(JOBS[kind]):
            detail = f"Prometheus has no target at all in job {JOBS[kind]}."
            return [broken("target_missing", detail, add_all, shared=f"{kind} {self.name}"), Step("sample")]
        if cause == "no_target":
            return [broken("target_missing", f"Job {JOBS[kind]} has no target for it.", add), Step("sample")]
        if cause == "scrape_error":
            return [broken("target_down", said), Step("sample")]
        return [Step("target"), broken("sample_stale" if cause == "stale" else "sample_missing", said, restart)]
