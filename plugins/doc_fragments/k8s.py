from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  kubeconfig:
    description:
      - The path of a kubeconfig, several with colons between them, or its content as a mapping. It is read as
        C(kubectl) reads it. Also read from E(K8S_AUTH_KUBECONFIG).
      - Without it, and without O(host) and credentials, E(KUBECONFIG), C(~/.kube/config) and the pod's service
        account are tried in turn.
      - An C(exec) plugin must be installed where the task runs, and has no terminal, so log in first.
      - Unlike C(kubectl), this ignores a context's namespace, follows no redirect, never falls back to
        C(localhost:8080), and refuses keys that OpenSSL finds too weak. A user with no credentials is anonymous.
    type: raw
  context:
    description: The kubeconfig's context. Also read from E(K8S_AUTH_CONTEXT).
    type: str
  host:
    description: The API server's URL. Also read from E(K8S_AUTH_HOST).
    type: str
  api_key:
    description: A bearer token, which replaces the kubeconfig's user. Also read from E(K8S_AUTH_API_KEY).
    type: str
  username:
    description: A user for basic authentication. Also read from E(K8S_AUTH_USERNAME).
    type: str
  password:
    description: That user's password. Also read from E(K8S_AUTH_PASSWORD).
    type: str
  validate_certs:
    description:
      - Whether to verify the API server's certificate. It is verified unless this or the kubeconfig says otherwise.
      - Also read from E(K8S_AUTH_VERIFY_SSL).
    type: bool
    aliases: [verify_ssl]
  ca_cert:
    description: The file of the API server's CA. Also read from E(K8S_AUTH_SSL_CA_CERT).
    type: path
    aliases: [ssl_ca_cert]
  client_cert:
    description: The file of a client certificate. Also read from E(K8S_AUTH_CERT_FILE).
    type: path
    aliases: [cert_file]
  client_key:
    description: The file of that certificate's key. Also read from E(K8S_AUTH_KEY_FILE).
    type: path
    aliases: [key_file]
  proxy:
    description: The C(http), C(https) or C(socks5) URL of a proxy to the API server, in place of the kubeconfig's
      C(proxy-url). Also read from E(K8S_AUTH_PROXY). E(HTTPS_PROXY) is not used.
    type: str
  no_proxy:
    description: Hosts that bypass O(proxy), separated by commas. Also read from E(K8S_AUTH_NO_PROXY).
    type: str
  proxy_headers:
    description: Headers for O(proxy). Each is also read from C(K8S_AUTH_PROXY_HEADERS_) and its name in capitals.
    type: dict
    suboptions:
      proxy_basic_auth:
        description: C(user:password) for the C(Proxy-Authorization) header.
        type: str
      basic_auth:
        description: C(user:password) for the C(Authorization) header.
        type: str
      user_agent:
        description: The C(User-Agent) header.
        type: str
  persist_config:
    description: The kubeconfig is written only to store a refresh token that its C(oidc) provider has replaced, in
      check mode too. V(false) forbids that.
    type: bool
  impersonate_user:
    description: The user to act as. Also read from E(K8S_AUTH_IMPERSONATE_USER).
    type: str
  impersonate_groups:
    description: The groups to act as. Also read from E(K8S_AUTH_IMPERSONATE_GROUPS).
    type: list
    elements: str
requirements:
  - PyYAML
  - requests
  - PySocks, for a SOCKS proxy
"""

    TIMEOUT = r"""
options:
  timeout:
    description: Seconds for one request, and for retrying it while the API server is busy or out of reach.
    type: float
    default: 30
"""
