---
# UTM as a plugin of UFM Enterprise. Give utm_password, or utm_token in place of the user, from a vault or a credential.
all:
  vars:
    ansible_become: true
    ufm_telemetry_image: /srv/images/ufm-telemetry.tar.gz
    utm_mode: plugin
    utm_image: /srv/images/ufm-plugin-utm.tar.gz
    utm_ufm_url: https://ufm.example.com
    utm_username: admin
    utm_ca_cert: /etc/pki/ufm-ca.pem
    utm_ufm_standby_hosts: [ufm02]
  children:
    utm_hosts:
      hosts:
        ufm01:
    ufm_standby:
      hosts:
        ufm02:
