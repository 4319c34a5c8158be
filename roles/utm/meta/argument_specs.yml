---
argument_specs:
  main:
    short_description: Run UFM Telemetry Manager (UTM) on this host
    options:
      utm_mode: &mode
        description: V(standalone) runs UTM as a container. V(external) uses one that someone else runs.
        type: str
        choices: [standalone, external]
      utm_image: &image
        description: UTM's image, as a name or as an archive on the controller.
        type: str
        default: ""
      utm_settings:
        description: Values for C(utm_config.ini). Only those that differ are written.
        type: dict
        default: {}
      utm_server_options: &server_options
        description: Further options of M(aifabric.telemetry.utm_server).
        type: dict
        default: {}
      utm_wait_timeout: &wait_timeout
        description: Seconds to wait for UTM, and for its members to reach their state. 300 by default.
        type: float
      telemetry_data_root: &data_root
        description: The host's folder for configuration and data. C(/var/lib/managed_telemetry) by default.
        type: str
      telemetry_docker_host: &docker_host
        description: The host's Docker engine. C(unix:///var/run/docker.sock) by default.
        type: str
      telemetry_install_packages: &install_packages
        description: Whether to install the distribution's Docker SDK package where it is missing. True by default.
        type: bool
      ufm_telemetry_local_host: &local_host
        description: The host that C(localhost) stands for, instead of the controller.
        type: str

  remove:
    short_description: Remove UTM from this host
    options:
      utm_mode: *mode
      utm_server_options: *server_options
      utm_wait_timeout: *wait_timeout
      telemetry_data_root: *data_root
      telemetry_docker_host: *docker_host
      telemetry_install_packages: *install_packages
      telemetry_purge_data:
        description: Also delete UTM's configuration and data. False by default.
        type: raw
      ufm_telemetry_local_host: *local_host

  members:
    short_description: Add, pause or remove some of UTM's members
    description:
      - Leaves the other members alone.
      - Settings that this host lacks come from the host in C(utm_hosts), when there is exactly one.
    options:
      utm_members:
        description: The members, as M(aifabric.telemetry.utm_members) takes them.
        type: list
        elements: dict
        required: true
      utm_url:
        description: UTM's base URL.
        type: str
        required: true
      utm_mode: *mode
      utm_image: *image
      utm_api_host:
        description: The host to call UTM from, instead of the controller. It needs the C(requests) library.
        type: str
      utm_status_query:
        description: A JMESPath expression that turns UTM's status into a list of C({url, status, group}).
        type: str
      utm_username:
        description: A user for basic authentication.
        type: str
      utm_password:
        description: That user's password.
        type: str
        default: ""
      utm_validate_certs:
        description: Whether to verify UTM's certificate. True by default.
        type: bool
      utm_ca_cert:
        description: The file of the CA that signed UTM's certificate.
        type: str
      utm_use_proxy:
        description: Whether to call UTM through the proxy in the environment. False by default.
        type: bool
      utm_timeout:
        description: Seconds for one request. 30 by default.
        type: float
      utm_wait_timeout: *wait_timeout
