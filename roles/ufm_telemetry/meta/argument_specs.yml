---
argument_specs:
  main:
    short_description: Run this host's telemetry instances (TIs), and register them with UTM and Prometheus
    description:
      - UTM is the one at C(utm_url), or on the host in C(utm_hosts). Role C(aifabric.telemetry.utm) has its settings.
      - Prometheus is the one that C(monitoring_clusters) or this host's C(monitoring_*) variables describe.
    options:
      ufm_telemetry_instances: &instances
        description: The host's TIs, each with C(port), C(hca) and optionally its own C(settings).
        type: list
        elements: dict
        required: true
      ufm_telemetry_image:
        description: The TI image, as a name or as an archive on the controller.
        type: str
        default: ""
      ufm_telemetry_sample_rate:
        description: Seconds between samples.
        type: int
        default: 60
      ufm_telemetry_settings:
        description: Further values for C(launch_ibdiagnet_config.ini).
        type: dict
        default: {}
      ufm_telemetry_ulimits:
        description: The containers' limits.
        type: dict
        default:
          memlock: -1
          stack: 67108864
      ufm_telemetry_options: &options
        description: Further options of M(aifabric.telemetry.ufm_telemetry_instances).
        type: dict
        default: {}
      ufm_telemetry_wait_timeout:
        description: Seconds for a new TI to serve its first samples.
        type: float
        default: 300
      ufm_telemetry_address: &address
        description: Where UTM and Prometheus reach this host. By default its C(ansible_host), or its name.
        type: str
        default: ""
      ufm_telemetry_group:
        description: The TIs' group in UTM. By default, UTM's default group.
        type: str
        default: ""
      ufm_telemetry_local_host: &local_host
        description: The host that C(localhost) stands for, instead of the controller.
        type: str
        default: ""
      telemetry_data_root: &data_root
        description: The host's folder for configuration and data. C(/var/lib/managed_telemetry) by default.
        type: str
      telemetry_docker_host: &docker_host
        description: The host's Docker engine. C(unix:///var/run/docker.sock) by default.
        type: str
      telemetry_install_packages: &install_packages
        description: Whether to install the distribution's Docker SDK package where it is missing. True by default.
        type: bool

  verify:
    short_description: Prove that this host's TIs deliver samples
    options:
      ufm_telemetry_instances: *instances
      ufm_telemetry_address: *address
      ufm_telemetry_local_host: *local_host
      telemetry_data_root: *data_root
      telemetry_docker_host: *docker_host

  remove:
    short_description: Take this host's TIs out of UTM and Prometheus, and remove their containers
    options:
      ufm_telemetry_options: *options
      ufm_telemetry_address: *address
      ufm_telemetry_local_host: *local_host
      telemetry_data_root: *data_root
      telemetry_docker_host: *docker_host
      telemetry_install_packages: *install_packages
      telemetry_purge_data:
        description: Also delete the TIs' configuration and data. False by default.
        type: raw
