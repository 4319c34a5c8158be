---
security_fixes:
  - >-
    A login inside a URL, and a value under a name such as ``DB_PWD``, in ``ufm_telemetry_settings`` or ``utm_settings``
    showed in diffs, in ``-vvv`` and in AWX's events. Change such passwords if others can read your job logs.
minor_changes:
  - >-
    One rule decides what is masked in settings, chart values, kubeconfigs, logs and replies. A diff shows ``********``,
    or ``******** (changed)``.
