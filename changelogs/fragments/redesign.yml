---
breaking_changes:
  - These plugins were internal, and are removed with no redirect. They are the filters ``answer``, ``ti_leaders``, ``ti_preflight``
    and ``ti_rollout``, the lookups ``inventory_value`` and ``run_summary``, and the modules ``health_plan``, ``health_report``,
    ``ufm_telemetry_route``, ``ufm_telemetry_survey`` and ``ufm_telemetry_intents``. Call the roles or the playbooks instead.
    Plugins whose names start with ``_`` are private.
  - The variable ``utm_members_forecast`` is removed. Run the entry point ``members`` in check mode instead.
  - The entry point ``retire`` of the role ``ufm_telemetry``, and its variable ``ufm_telemetry_leaving_hosts``, are removed. Set
    ``ufm_telemetry_retired_hosts``, which the role itself now honours.
  - Tasks have new names. Update any ``--start-at-task``, and any script that reads them.
minor_changes:
  - Tasks have the tags ``ufm_telemetry``, ``utm``, ``dts``, ``monitoring``, ``netris_dpu``, ``preflight`` and ``verify``.
  - Runs have fewer tasks, and print less.
  - The manual is shorter, with one page for each kind of site. The reference lists the alerts, metrics, thresholds and fault codes.
bugfixes:
  - The playbook ``upgrade`` no longer waits for a host that has died. The next run resumes its TI.
