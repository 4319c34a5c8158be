---
breaking_changes:
  - "``verify`` and ``site`` fail when all TIs are paused, or a group of UTM collects nothing or far less than the fabric. Resume the TIs
    first, or expect that failure during such a pause."
  - "``verify`` and ``site`` fail for a TI that serves old samples or that an interrupted run left paused, for a full data disk, and for a
    critical alert on the monitoring itself. Run ``verify`` once after the upgrade, and follow each remedy. For a TI that samples less
    often than every 300 s, raise ``monitoring_max_age``."
  - "``verify`` and ``site`` fail when Prometheus lacks the collection's rules, also one that is not ours. Load the rules of ``export``
    into it, or set ``monitoring_content`` to the parts that it has, which may be ``none``."
  - "``verify`` and ``site`` fail when a dcgm-exporter, node_exporter or Spiderpool that Prometheus scrapes is down, stale, or not
    understood by the rules. Mend it, or leave it out of ``monitoring_exporters``."
  - Without the right to list DPF's ``dpus``, ``verify`` fails where it warned. Apply ``rbac/00-roles.yml`` and ``rbac/verify.yml``.
  - A run that leaves out hosts of the inventory, and each slice of an AWX job, writes ``health-HOST.json`` and ``health-HOST.html``, never
    ``health.json``. Read that file, or verify the whole inventory.
  - The first line of the report may begin with ``PARTIAL RUN.`` or ``HEALTHY as far as the proof went``. A script that read that line must
    read the exit code, or ``verdict`` in ``health.json``.
minor_changes:
  - The verdict says how far the proof went, such as "collecting, but nothing stores it" or "no alert reaches a person". Those exit 0.
  - The report names TIs that run and are not listed, and the ways to Prometheus, Alertmanager and Grafana.
  - "``health.json`` keeps its format and keys, and gains ``headline``, ``partial``, ``caveats``, ``exporters``, ``unlisted`` and ``places``."
  - The module utm_info can wait out a hand-over of ports, with ``coverage_wait_timeout``.
  - The module monitoring_info can examine exporters, the alerts on the monitoring, and Alertmanager's routes.
  - The module ufm_telemetry_info returns the samples' age, full disks, unlisted TIs, and the states that an unfinished run left pending.
bugfixes:
  - Every run ends with a summary, also when all its hosts are lost. The last one to be lost counts as failed, not as unreachable.
    ``site`` writes its report also when no host is left.
