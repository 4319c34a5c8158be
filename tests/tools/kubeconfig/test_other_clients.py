"""The client of UTM, UFM, Netris and Prometheus, on the certificates that the kubeconfigs meet."""

import pytest

from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import TelemetryError
from ansible_collections.aifabric.telemetry.plugins.module_utils.http import HttpClient
from tests.tools.kubeconfig import servers


def test_a_ca_without_key_identifiers_is_trusted_and_nothing_more(tmp_path):
    def ask(server, authority):
        file = authority and tmp_path / "given.crt"
        if file:
            file.write_text(authority.pem)
        return HttpClient("x", f"https://127.0.0.1:{ports[server]}", timeout=5, ca_cert=file and str(file)).get(
            "/version"
        )

    with servers.running(tmp_path, {}) as ports:
        assert ask("usual", servers.CA).ok
        for server, authority in (("named", servers.CA), ("usual", servers.OTHER_CA), ("usual", None)):
            with pytest.raises(TelemetryError, match="TLS with x"):
                ask(server, authority)
