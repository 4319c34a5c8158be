"""Turns the operator's objects into Prometheus's configuration, as the Prometheus Operator does."""

import re

from tests.lab.monitoring.objects import key, matches

RENAMED = {"relabelings": "relabel_configs", "metricRelabelings": "metric_relabel_configs"}
USERS_KEYS = ("labels", "params")
LOWER_CASE = ("action", "role", "scheme")


def select(prometheus, kind, candidates, namespaces):
    """What a Prometheus selects of a kind, such as "rule". With no namespace selector it looks in its own."""
    spec = prometheus["spec"]
    selector = spec.get(f"{kind}NamespaceSelector")
    visible = {key(prometheus)[0]} if selector is None else {key(n)[1] for n in namespaces if matches(selector, n)}
    chosen = (obj for obj in candidates if key(obj)[0] in visible and matches(spec.get(f"{kind}Selector"), obj))
    return sorted(chosen, key=key)


def scrape_job(scrape_config):
    job = _translate(scrape_config["spec"])
    first = [{"source_labels": ["job"], "target_label": "__tmp_prometheus_job_name"}]
    if "job_name" in job:
        first.append({"target_label": "job", "action": "replace", "replacement": job["job_name"]})
    job["job_name"] = "scrapeConfig/{}/{}".format(*key(scrape_config))
    job["relabel_configs"] = first + job.get("relabel_configs", [])
    return job


def _translate(value):
    """A ScrapeConfig has Prometheus's own settings, in camel case."""
    if isinstance(value, list):
        return [_translate(item) for item in value]
    if not isinstance(value, dict):
        return value
    translated = {}
    for name, item in value.items():
        if name in LOWER_CASE:
            translated[name] = item.lower()
        elif name in USERS_KEYS:
            translated[name] = item
        elif item != "" or name in ("replacement", "separator"):  # so an empty regex means the default one
            snake = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=SD)(?=[A-Z])", "_", name).lower()
            translated[RENAMED.get(name, snake)] = _translate(item)
    return translated


def rule_file_name(rule):
    return "{}-{}-{}.yaml".format(*key(rule), rule["metadata"]["uid"])


def global_settings(prometheus):
    spec, (namespace, name) = prometheus["spec"], key(prometheus)
    labels = {"prometheus": f"{namespace}/{name}", "prometheus_replica": f"prometheus-{name}-0"}
    settings = {
        "scrape_interval": spec.get("scrapeInterval") or "30s",
        "evaluation_interval": spec.get("evaluationInterval") or "30s",
        "external_labels": {**labels, **spec.get("externalLabels", {})},
    }
    if spec.get("scrapeTimeout"):
        settings["scrape_timeout"] = spec["scrapeTimeout"]
    return settings
