---
argument_specs:
  main:
    short_description: Take hosts from a hostlist, if one is given
    description:
      - Every playbook starts with this role, so it also lists the variables that the playbooks themselves read.
      - Each may come as text, as from a survey. Blank and null mean unset.
    options:
      telemetry_hostlist_file:
        description: The path of a hostlist on the controller, instead of an inventory.
        type: raw
      telemetry_hostlist_text:
        description: The text of a hostlist, or a list of its lines, instead of an inventory.
        type: raw
      utm_host:
        description: With a hostlist, the host that runs UTM. By default C(localhost), if C(utm_image) is set.
        type: raw
      ufm_telemetry_retired_hosts:
        description: Hosts that are gone for good, to take out of UTM and Prometheus. A list, or text with commas or lines. Takes Slurm ranges.
        type: raw
      ufm_telemetry_upgrade_batch:
        description: Hosts in a batch of C(upgrade), as a number or a percentage, or a list of those. 1 by default. Only an extra variable counts.
        type: raw
      telemetry_remove:
        description:
          - The parts that C(remove) removes, of V(ufm_telemetry), V(utm), V(dts) and V(monitoring). A list, or text with commas or lines.
          - The first two by default, and UTM then goes only if it has no members left. An empty list removes nothing.
        type: raw
      telemetry_purge_data:
        description: Whether C(remove) also deletes the data of those parts. False by default. A blank extra variable means no.
        type: raw
      telemetry_report_dir:
        description: A folder on the controller for the C(health.json) and C(health.html) of C(verify). By default, no files.
        type: raw
      telemetry_kubeconfig:
        description: The kubeconfig of every part that names none of its own, as a path or a mapping.
        type: raw
      telemetry_kube_context:
        description: That kubeconfig's context.
        type: raw
      telemetry_kube_auth:
        description: Any other authentication options of the Kubernetes modules, such as C(host) and C(api_key).
        type: raw
