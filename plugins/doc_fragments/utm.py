from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  url:
    description: UTM's base URL, such as C(http://utm01:8888).
    type: str
    required: true
  status_query:
    description:
      - A JMESPath expression that turns the C(/status) reply into a list of C({url, status, group}).
      - NVIDIA does not publish that reply's shape. Without this option, instances are found by their URL wherever
        they sit, and a reply that shows neither instances nor an empty collection is an error.
    type: str
  username:
    description: A user for basic authentication.
    type: str
  password:
    description: That user's password.
    type: str
  validate_certs:
    description: Whether to verify UTM's certificate.
    type: bool
    default: true
  ca_cert:
    description: The file of the CA that signed UTM's certificate.
    type: path
  client_cert:
    description: The file of a client certificate.
    type: path
  client_key:
    description: The file of that certificate's key.
    type: path
  use_proxy:
    description:
      - Whether to go through the proxy in E(http_proxy) or E(https_proxy).
      - UTM changes state on GET, so that proxy must neither cache nor repeat requests.
    type: bool
    default: false
  timeout:
    description: Seconds for one request.
    type: float
    default: 30
requirements:
  - requests
  - jmespath, for O(status_query)
"""
