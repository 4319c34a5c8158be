---
argument_specs:
  main:
    short_description: Run this host's telemetry instances (TIs), and register them with UTM and Prometheus
    description:
      - UTM is the one at C(utm_url), or on the host in C(utm_hosts). Role C(aifabric.telemetry.utm) has its settings.
      - Prometheus is the one that C(monitoring_clusters) or this host's C(monitoring_*) variables describe.
    options: &deployment
      ufm_telemetry_instances: &instances
        description: The host's TIs, each with C(port), C(hca) and optionally its own C(settings).
        type: list
        elements: dict
        required: true
      ufm_telemetry_image:
        description:
          - The TI image, as a name or as an archive on the controller, or a mapping of V(x86_64) and V(aarch64) to those.
          - Without it, existing TIs keep their image.
        type: raw
        default: ""
      ufm_telemetry_bringup_package: &package
        description: Instead of an image, the bring-up package on the controller, or such a mapping of packages.
        type: raw
        default: ""
      ufm_telemetry_sample_rate:
        description: Seconds between samples. Without it, new TIs get 60 and others keep theirs.
        type: raw
        default: ""
      ufm_telemetry_managed:
        description: Whether UTM assigns ports to the TIs, or only monitors them. Without it, new TIs are managed and others stay as they are.
        type: raw
        default: ""
      ufm_telemetry_dt_receiver:
        description: Whether the TIs receive switch data. Without it, they do once C(utm_switch_telemetry_image) has been set.
        type: raw
        default: ""
      ufm_telemetry_common_data_dir:
        description:
          - A folder of the host for all its TIs' collected data, instead of the data root. Another value moves the data.
          - Without it, each TI's data stays where it is. V(none) moves it back under the data root.
        type: raw
        default: ""
      ufm_telemetry_prune: &prune
        description: Whether to remove those TIs of ours on this host that are no longer listed.
        type: raw
        default: false
      ufm_telemetry_adopt:
        description: Whether to take over a TI that the vendor's script or a person has put on a listed port.
        type: raw
        default: false
      ufm_telemetry_allow_coverage_loss:
        description: Whether an upgrade may pause the last running TI of a group.
        type: raw
        default: false
      ufm_telemetry_settings:
        description: Further values for C(launch_ibdiagnet_config.ini), as a mapping. A key that is no longer listed keeps its value.
        type: raw
        default: {}
      ufm_telemetry_ulimits:
        description: The containers' limits, as a mapping. Without it, new TIs get unlimited C(memlock) and a C(stack) of 64 MiB, and others keep theirs.
        type: raw
        default: ""
      ufm_telemetry_options: &options
        description: Further options of M(aifabric.telemetry.ufm_telemetry_instances), as a mapping.
        type: raw
        default: {}
      ufm_telemetry_wait_timeout:
        description: Seconds for a new TI to serve its first samples.
        type: raw
        default: 300
      ufm_telemetry_address: &address
        description: Where UTM and Prometheus reach this host. By default its C(ansible_host), or its name.
        type: raw
        default: ""
      ufm_telemetry_group:
        description: The TIs' group in UTM. By default, UTM's default group.
        type: raw
        default: ""
      ufm_telemetry_local_host: &local_host
        description: The host that C(localhost) stands for, instead of the controller.
        type: raw
        default: ""
      telemetry_data_root: &data_root
        description: The host's folder for configuration and data. C(/var/lib/managed_telemetry) by default.
        type: raw
      telemetry_docker_host: &docker_host
        description: The host's Docker engine. C(unix:///var/run/docker.sock) by default.
        type: raw
      telemetry_install_packages: &install_packages
        description: Whether to install the distribution's Docker SDK package where it is missing. True by default.
        type: raw

  preflight:
    short_description: Check all hosts and plan their TIs, changing nothing. The first half of C(main)
    description: A later C(deploy) or C(stage) in the same run uses the plan.
    options: *deployment

  deploy:
    short_description: Carry out the plan of C(preflight). The second half of C(main)
    description: Only hosts whose plan has work are changed.
    options: {}

  stage:
    short_description: After C(preflight), put the new image or package on the host
    description: Touches nothing that runs.
    options: {}

  upgrade:
    short_description: After C(stage), in a serial play, pause, replace and resume one batch's TIs
    description: The playbook C(upgrade) runs it over the fleet.
    options: {}

  maintenance:
    short_description: Pause or resume this host's TIs in UTM
    description: The playbook C(maintenance) runs it for the chosen hosts.
    options:
      telemetry_maintenance:
        description: What to do, V(pause) or V(resume).
        type: raw
        required: true
      ufm_telemetry_instances: *instances
      ufm_telemetry_address: *address

  retire:
    short_description: Take hosts out of UTM and Prometheus without reaching them
    description: For hosts that have left the inventory.
    options:
      ufm_telemetry_leaving_hosts:
        description: Their names, and any other addresses that they were registered under.
        type: list
        elements: str
        required: true

  verify:
    short_description: Prove that this host's TIs deliver samples
    description: Changes nothing.
    options:
      ufm_telemetry_instances: *instances
      ufm_telemetry_address: *address
      ufm_telemetry_local_host: *local_host
      telemetry_data_root: *data_root
      telemetry_docker_host: *docker_host

  remove:
    short_description: Take this host's listed TIs out of UTM and Prometheus, and remove their containers
    description:
      - It takes the TIs in C(ufm_telemetry_instances), and others only with O(ufm_telemetry_prune).
      - Stored data stays unless a purge is asked for. Where no list is set, all TIs go, and a purge needs O(ufm_telemetry_prune).
    options:
      ufm_telemetry_prune: *prune
      ufm_telemetry_bringup_package: *package
      ufm_telemetry_options: *options
      ufm_telemetry_address: *address
      ufm_telemetry_local_host: *local_host
      telemetry_data_root: *data_root
      telemetry_docker_host: *docker_host
      telemetry_install_packages: *install_packages
      telemetry_purge_data:
        description: Also delete the TIs' configuration and data. False by default.
        type: raw
