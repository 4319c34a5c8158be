from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  url:
    description:
      - The controller's address, such as C(https://netris.example.com). By default E(NETRIS_ADDRESS).
      - With C(http://) the password travels unencrypted. Redirects are not followed.
    type: str
  username:
    description: The user who logs in. By default E(NETRIS_LOGIN).
    type: str
  password:
    description: That user's password. By default E(NETRIS_PASSWORD).
    type: str
  ca_cert:
    description: The file of the CA that signed the controller's certificate. By default E(NETRIS_CA_CERT).
    type: path
  validate_certs:
    description: Whether to verify the controller's certificate.
    type: bool
    default: true
  use_proxy:
    description: Whether to go through the proxy in E(https_proxy).
    type: bool
    default: false
  timeout:
    description: Seconds for one request.
    type: float
    default: 60
requirements:
  - requests
  - Netris 4.7 or later
notes:
  - An option that is blank or null is taken from its environment variable too.
  - This has been tested against a stand-in, and has met no real controller.
"""
