---
argument_specs:
  main:
    short_description: Run UFM Telemetry Manager (UTM) on this host
    description: O(utm_mode) chooses how it runs.
    options: &server
      utm_mode: &mode
        description:
          - V(standalone) runs UTM as a container, and V(plugin) as a plugin of the UFM on this host.
          - V(external) uses one that someone else runs.
        type: raw
      utm_image: &image
        description:
          - UTM's image, as a name or as an archive on the controller, or a mapping of architecture to either.
          - Without it, UTM keeps its image. A plugin with no settings either is only required to be there and enabled.
        type: raw
        default: ""
      utm_settings:
        description: Values for C(utm_config.ini), as a mapping. Only those that differ are written.
        type: raw
        default: {}
      utm_switch_telemetry_image:
        description: The switch image for Distributed Telemetry. Giving it also sets C(dt_enable).
        type: raw
        default: ""
      utm_adopt:
        description: Take over a standalone UTM that the vendor's script or a person started.
        type: raw
        default: false
      utm_server_options: &server_options
        description: Further options of M(aifabric.telemetry.utm_server), as a mapping.
        type: raw
        default: {}
      utm_ufm_url:
        description: UFM's base URL, in plugin mode. By default, HTTPS at this host's address.
        type: raw
        default: ""
      utm_ufm_statistics:
        description: In plugin mode, turn on statistics for UFM's own TIs. They restart if that changes a value.
        type: raw
        default: false
      utm_ufm_standby_hosts:
        description: The inventory's names of the standby servers of an HA UFM. They get the plugin's image first.
        type: raw
        default: []
      utm_plugin_options:
        description: Further options of M(aifabric.telemetry.ufm_plugin), as a mapping.
        type: raw
        default: {}
      utm_username: &username
        description: A user for basic authentication. In plugin mode it is UFM's. If unset, E(UTM_USERNAME).
        type: raw
      utm_password: &password
        description: That user's password. If unset, E(UTM_PASSWORD).
        type: raw
        default: ""
      utm_token: &token
        description: A UFM access token, instead of a user and password. If unset, E(UTM_TOKEN).
        type: raw
        default: ""
      utm_validate_certs: &validate_certs
        description: Whether to verify UTM's certificate, or UFM's in plugin mode. True by default.
        type: raw
      utm_ca_cert: &ca_cert
        description: The file of the CA that signed that certificate. If unset, E(UTM_CA_CERT).
        type: raw
      utm_status_query: &status_query
        description: A JMESPath expression that turns UTM's status into a list of C({url, status, group}).
        type: raw
      utm_timeout: &timeout
        description: Seconds for one request. 30 by default.
        type: raw
      utm_wait_timeout: &wait_timeout
        description: Seconds to wait for UTM, and for its members to reach their state. 300 by default.
        type: raw
      telemetry_data_root: &data_root
        description: The host's folder for configuration and data. C(/var/lib/managed_telemetry) by default.
        type: raw
      telemetry_docker_host: &docker_host
        description: The host's Docker engine. C(unix:///var/run/docker.sock) by default.
        type: raw
      telemetry_install_packages: &install_packages
        description: Whether to install the distribution's Docker SDK package where it is missing. True by default.
        type: raw
      ufm_telemetry_local_host: &local_host
        description: The host that C(localhost) stands for, instead of the controller.
        type: raw

  stage:
    short_description: Check the settings and put UTM's image on this host, touching nothing that runs
    description: A later C(main) starts that image.
    options: *server

  remove:
    short_description: Remove a standalone UTM from this host. A UFM plugin is left alone
    description: Stored data stays unless a purge is asked for.
    options:
      utm_mode: *mode
      utm_keep_with_members:
        description: Leave a UTM that still has members. The playbook C(remove) sets it, from whether C(telemetry_remove) names UTM.
        type: raw
        default: false
      utm_server_options: *server_options
      utm_status_query: *status_query
      utm_username: *username
      utm_password: *password
      utm_token: *token
      utm_validate_certs: *validate_certs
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
      utm_members_options:
        description: Further options of M(aifabric.telemetry.utm_members), as a mapping.
        type: raw
        default: {}
      utm_members_forecast:
        description: Only work out what would change. Waits for nothing, reports no change, and needs no UTM.
        type: raw
        default: false
      utm_url:
        description: UTM's base URL.
        type: str
        required: true
      utm_mode: *mode
      utm_image: *image
      utm_api_host:
        description: The host to call UTM from, instead of the controller. It needs the C(requests) library.
        type: raw
      utm_status_query: *status_query
      utm_username: *username
      utm_password: *password
      utm_token: *token
      utm_validate_certs: *validate_certs
      utm_ca_cert: *ca_cert
      utm_use_proxy:
        description: Whether to call UTM through the proxy in the environment. False by default.
        type: raw
      utm_timeout: *timeout
      utm_wait_timeout: *wait_timeout
