"""The Docker SDK, which is slow to import. Only `Engine` imports this file, once it needs a client."""

from __future__ import annotations

from typing import Any

from ..errors import TelemetryError, Unreachable, root_cause
from .engine_limits import limited

IMPORT_ERROR: ImportError | None = None
try:
    import docker
    import docker.transport
    import requests
    import urllib3
except ImportError as error:
    IMPORT_ERROR = error
else:
    REFUSALS = (docker.errors.APIError,)
    FAILURES = (docker.errors.DockerException, urllib3.exceptions.HTTPError)


def connect(address: str, api_version: str, timeout: float) -> Any:
    """A client that has been seen to work."""
    _support_new_requests()
    try:
        # The SDK keeps a pool for each URL, and closes the oldest even while another thread uses it.
        api = limited(docker.APIClient)(address, version=api_version, timeout=timeout, num_pools=1000)
        api.trust_env = False
        api.ping()
    except (*FAILURES, OSError, TypeError) as error:
        if "http+docker" in str(error) or "'chunked'" in str(error):
            raise TelemetryError(
                f"The Docker SDK {docker.__version__} does not work with requests {requests.__version__} and "
                f"urllib3 {urllib3.__version__}. Upgrade the SDK to 7.1, or use the distribution's packages of all."
            ) from None
        cause = root_cause(error)
    else:
        return api
    raise Unreachable(cause)


def _support_new_requests() -> None:
    """requests 2.32 finds connections through a method that the SDK's socket adapter has only from 7.1."""
    adapter: Any = docker.transport.UnixHTTPAdapter
    method = "get_connection_with_tls_context"
    if getattr(adapter, method, None) is getattr(requests.adapters.HTTPAdapter, method, None):

        def connection(self: Any, request: Any, verify: Any, proxies: Any = None, cert: Any = None) -> Any:
            return self.get_connection(request.url, proxies)

        setattr(adapter, method, connection)
