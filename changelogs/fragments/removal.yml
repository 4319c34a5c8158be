---
minor_changes:
  - A name in ``ufm_telemetry_retired_hosts`` that matches nothing is reported at the end of the run, with similar names. The
    variable takes Slurm ranges.
  - "``utm_server`` has ``keep_with_members``. ``utm_members`` returns ``removed`` and ``matched_hosts``, and ``monitoring_content``
    returns ``removed_ti_hosts``."
bugfixes:
  - A purge leaves a folder whose ``state.json`` is empty or damaged.
  - A move of the common data folder checks for room before the TI stops.
  - An archive, a temporary folder or a data root that root may not use, as on NFS with ``root_squash``, is named as the cause.
  - TIs and UTM start under Docker's ``userns-remap``, with ``--userns=host``, and under a strict umask.
  - A blank or null means unset for every variable of the roles ``ufm_telemetry`` and ``utm``.
breaking_changes:
  - "``remove`` takes only the TIs that are listed. Set ``ufm_telemetry_prune=true`` to take all of a host's TIs, and to purge
    a host that has no list."
  - "``remove`` leaves a UTM that still has members, or whose members cannot be read. Name it, as in
    ``telemetry_remove=ufm_telemetry,utm``, to remove it all the same."
  - A removal is refused where the TIs or UTM run under another data root, or where ``ufm_telemetry_bringup_package`` is set for
    containers or unset for TIs of the package. Give the deployment's values.
  - An unset ``ufm_telemetry_common_data_dir`` leaves the data where it is. Set it to ``none`` to move the data back under the data root.
  - Other unset variables and options of TIs and UTM keep what is there too. To go back to a default, give it, as in ``managed=true``,
    ``dt_receiver=false``, ``listen_address=0.0.0.0``, ``volumes=[]`` or ``license_dir=none``. The same holds for ``devices``,
    ``ulimits``, the log sizes, and the bring-up package's commands, sample rate and settings.
  - In plugin mode, ``utm_settings`` and ``utm_switch_telemetry_image`` are applied without ``utm_image`` too, which enables the plugin,
    and restarts it if they differ. Unset them to have the plugin only checked.
