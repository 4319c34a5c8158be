---
# x86 hosts and BlueField DPUs in one run. NVIDIA lists no Arm build of UFM Telemetry: the aarch64 image is yours to get.
all:
  vars:
    ansible_become: true
    ufm_telemetry_image:
      x86_64: /srv/images/ufm-telemetry-x86_64.tar.gz
      aarch64: /srv/images/ufm-telemetry-aarch64.tar.gz
    utm_image: /srv/images/ufm-plugin-utm.tar.gz
  children:
    bluefields:
      vars:
        # Only SSH goes through the jump host. UTM and Prometheus must reach the DPUs directly.
        ansible_ssh_common_args: -o ProxyJump=bastion
        ansible_user: ubuntu
    utm_hosts:
      hosts:
        utm01:
