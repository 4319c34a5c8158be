---
# UTM as a plugin of UFM Enterprise. For an access token, give utm_token in place of the user and password.
all:
  vars:
    ansible_become: true
    ufm_telemetry_image: /srv/images/ufm-telemetry.tar.gz
    utm_mode: plugin
    utm_image: /srv/images/ufm-plugin-utm.tar.gz
    utm_ufm_url: https://ufm.example.com
    utm_username: admin
    utm_password: "{{ lookup('ansible.builtin.env', 'UFM_PASSWORD') }}"
    utm_ca_cert: /etc/pki/ufm-ca.pem
    utm_ufm_standby_hosts: [ufm02]
  children:
    utm_hosts:
      hosts:
        ufm01:
    ufm_standby:
      hosts:
        ufm02:
