---
minor_changes:
  - The playbook ``verify`` names the first broken link of each chain and its remedy, and writes JSON and HTML to
    ``telemetry_report_dir``. It logs in to each TI's host. Like ``site``, it also fails when UTM does not answer, rules are
    missing, or a DPU that should run DTS has no endpoint.
  - Every playbook ends with what changed and where to look.
  - Variables may be text, blank or null, as surveys send them. Nonsense is refused by the variable's name.
  - The folder ``awx`` holds job templates, surveys, credential types, a workflow and an example project.
bugfixes:
  - The playbook ``upgrade`` refuses a batch of 0, which restarted all hosts at once.
  - The inventory plugin ``dpus`` no longer prints a secret that YAML read as a list.
  - A dead host whose links a TI reports pages once.
  - The playbook ``verify`` fails on an inventory that has nothing to verify.
  - In ``ufm_telemetry_retired_hosts``, ``#`` starts a comment, and a hostlist's line is refused.
