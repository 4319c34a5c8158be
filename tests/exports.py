"""Runs the export's action in this process, and reads the folder that it wrote."""

import yaml

from ansible_collections.aifabric.telemetry.plugins.action import monitoring_export


def snapshot(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def targets(folder):
    jobs = yaml.safe_load((folder / "prometheus/scrape.yml").read_text())["scrape_configs"]
    return {job["job_name"]: {one["targets"][0]: one["labels"] for one in job["static_configs"]} for job in jobs}


def export(folder, check=False, **options):
    defaults = {name: option.get("default") for name, option in monitoring_export.OPTIONS.items()}
    given = {**defaults, "dest": str(folder), "content": "none", **options}
    return monitoring_export.export(given, check_mode=check)


def version(folder):
    """The Prometheus that the scrape jobs are for."""
    return 3 if "fallback_scrape_protocol" in (folder / "prometheus/scrape.yml").read_text() else 2


def ti(host, address=None):
    return {"host": host, "instances": [{"address": address or host, "port": 8123}]}
