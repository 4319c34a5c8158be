---
breaking_changes:
  - These plugins were internal, and are removed with no redirect. They are the filters ``answer``, ``ti_leaders``, ``ti_preflight``
    and ``ti_rollout``, the lookups ``inventory_value`` and ``run_summary``, and the modules ``health_plan``, ``health_report``,
    ``ufm_telemetry_route``, ``ufm_telemetry_survey`` and ``ufm_telemetry_intents``. Call the roles or the playbooks instead.
    Plugins whose names start with ``_`` are private.
  - The variable ``utm_members_forecast`` is removed. Run the entry point ``members`` in check mode instead.
  - The entry point ``retire`` of the role ``ufm_telemetry``, and its variable ``ufm_telemetry_leaving_hosts``, are removed. Set
    ``ufm_telemetry_retired_hosts``, which the role itself now honours.
  - A role's defaults are literal, and no longer define a variable that has none, such as ``utm_image``. The roles act as before,
    but a playbook that reads such a variable must set it.
  - The roles call no public module as a task of its own, so ``module_defaults`` do not reach them. Set the role's variables, such as
    ``ufm_telemetry_options`` or ``telemetry_kube_auth``.
  - Tasks have new names. Update any ``--start-at-task``, and any script that reads them.
minor_changes:
  - Tasks have the tags ``ufm_telemetry``, ``utm``, ``dts``, ``monitoring``, ``netris_dpu``, ``preflight`` and ``verify``.
  - Runs have fewer tasks, and print less.
  - The manual is shorter, with one page for each kind of site. The reference lists the alerts, metrics, thresholds and fault codes.
bugfixes:
  - The playbook ``upgrade`` no longer waits for a host that has died. The next run resumes its TI.
