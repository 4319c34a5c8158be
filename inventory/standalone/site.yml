---
# InfiniBand with no Kubernetes: the hostlist's instances, and a UTM that manages them.
all:
  vars:
    ansible_become: true
    # Each image is a name, or an archive on the controller.
    ufm_telemetry_image: /srv/images/ufm-telemetry.tar.gz
    utm_image: /srv/images/ufm-plugin-utm.tar.gz
  children:
    utm_hosts:
      hosts:
        utm01:
