---
minor_changes:
  - Hostlists may be a spreadsheet's rows, with commas, semicolons, tabs or spaces, below a title or a header, and may hold
    Slurm lists such as ``c101-007,c102-[011-012]``.
  - "``awx/configuration.yml`` has a place for the project's branch, the rollout's slices, and Git and registry credentials."
bugfixes:
  - AWX - every launch syncs the project and the inventory, so a host that was committed arrives, also straight after a load.
    Load ``awx/configuration.yml`` again.
  - AWX - the workflow applies only the commit that it checked. Copy the playbooks of ``awx/project`` again.
  - AWX - the inventory's update finds a collection that is only in the project, on ansible-core 2.19 and later.
  - A run with no inventory, whose ``--limit`` leaves out ``localhost``, is refused. It did nothing, and exited 0.
breaking_changes:
  - AWX - a job that may recreate a Netris server is refused while its copy would end with the job. Set ``netris_dpu_backup_dir``
    to a folder on a mounted volume.
  - AWX - the credential type NVIDIA UFM sets ``UTM_USERNAME``, ``UTM_PASSWORD``, ``UTM_TOKEN`` and ``UTM_CA_CERT`` in place of
    extra variables, which turned the password ``01234567`` into ``342391``. The inventory now outranks the credential, so take
    ``utm_username``, ``utm_password``, ``utm_token`` and ``utm_ca_cert`` out of it. Update the collection before you load the file.
  - A blank or null extra variable no longer hides the inventory's value, except for ``telemetry_purge_data``. To get the
    default in spite of the inventory, give the default's value.
  - Hostlists are decoded by the library charset-normalizer. Install ``requirements.txt`` again, also on any other host that runs
    ``hostlist_info``. Give the file lookup ``rstrip=false`` before ``parse_hostlist`` reads a big-endian UTF-16 file.
