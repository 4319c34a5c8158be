"""Kubeconfigs, field by field. In their text, <name> is the port of that server."""

import base64
import json
from typing import NamedTuple

import yaml
from cryptography.hazmat.primitives.serialization import BestAvailableEncryption

from tests.tools.kubeconfig.servers import (
    ALICE,
    BOB,
    CA,
    EXPIRED_JWT,
    INNER_NAME,
    MIDDLE_CA,
    OTHER_CA,
    SERVERS,
    VALID_JWT,
)

SECRET = "planted-secret"
V1, BETA = "client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"
CA_DATA, NO_SERVER = "certificate-authority-data", "localhost|connection to the server 127.0.0.1.* was refused"

# Its token tells what it was given.
PLUGIN = """#!/usr/bin/python3 -I
import base64, json, os, sys
request = json.loads(os.environ["KUBERNETES_EXEC_INFO"])
given = json.dumps([request, sys.argv[1:], os.environ.get("GIVEN"), os.getcwd()], sort_keys=True)
status = json.loads(os.environ.get("STATUS") or "null") or {"token": base64.b64encode(given.encode()).decode()}
version = os.environ.get("AS") or request["apiVersion"]
print(json.dumps({"kind": "ExecCredential", "apiVersion": version, "status": status}))
"""
BESIDE = {
    "ca.crt": CA.pem,
    "pki/alice.crt": ALICE.pem,
    "pki/alice.key": ALICE.key,
    "pki/alice.pem": ALICE.key + ALICE.pem,
    "token": "from-file\n",
    "blank": "\n",
    "bin/plugin": PLUGIN,
}


class Case(NamedTuple):
    """`files` are those of KUBECONFIG, in order. `causes` are patterns for kubectl's refusal and for ours."""

    files: dict
    causes: tuple = ()


def data(text):
    return base64.b64encode(text.encode()).decode()


def config(cluster=(), user=None, server="usual", name="lab", **top):
    cluster = {"server": f"https://127.0.0.1:<{server}>", CA_DATA: data(CA.pem), **dict(cluster)}
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": name,
        "clusters": [{"name": name, "cluster": cluster}],
        "users": [{"name": name, "user": {"token": SECRET} if user is None else user}],
        "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
        **top,
    }


def one(content, *causes):
    return Case({"kube/config": content}, causes)


def cluster(fields, *causes, server="usual"):
    return one(config(fields, server=server), *causes)


def user(fields, *causes):
    return one(config(user=fields), *causes)


def plugin(*causes, status=None, env=(), cluster=(), beside=(), **fields):
    variables = {**dict(env), **({"STATUS": json.dumps(status)} if status else {})}
    usual = {"apiVersion": V1, "command": "./bin/plugin", "interactiveMode": "Never"}
    section = {**usual, "env": [{"name": name, "value": value} for name, value in variables.items()], **fields}
    return one(config(cluster, {"exec": section, **dict(beside)}), *causes)


def oidc(fields):
    issuer = {"idp-issuer-url": "https://127.0.0.1:<usual>", "idp-certificate-authority-data": data(CA.pem)}
    return {
        "auth-provider": {"name": "oidc", "config": {**issuer, "client-id": "k", "client-secret": SECRET, **fields}}
    }


def only(content, *keys):
    return {key: content[key] for key in keys}


def pair(certificate, key):
    return {"client-certificate-data": data(certificate), "client-key-data": data(key)}


TEXT = yaml.safe_dump(config())
OTHER = config(user={"token": "other"})
INNER = {"server": f"https://{INNER_NAME}:<usual>"}
EXTENSION = [{"name": "client.authentication.k8s.io/exec", "extension": {"audience": "a", "count": 2}}]
RENEWABLE = oidc({"id-token": EXPIRED_JWT, "refresh-token": "first-refresh"})

FILES = {
    "yaml": one(TEXT),
    "json": one(json.dumps(config())),
    "json with tabs": one(json.dumps(config(), indent="\t")),
    "bom and crlf": one("\ufeff" + TEXT.replace("\n", "\r\n")),
    "utf-16": one((TEXT, "utf-16")),
    "tabs at the ends of lines": one(TEXT.replace("kind: Config", "kind:\tConfig\t")),
    "two documents": one(f"---\n{TEXT}---\n{yaml.safe_dump(OTHER)}"),
    "anchors": one(f"x: &x {{token: merged}}\n{TEXT}".replace(f"token: {SECRET}", "<<: *x")),
    "a key twice": one("current-context: other\n" + TEXT),
    "a date as a name": one(TEXT.replace(" lab\n", " 2024-01-02\n")),
    "a time as a token": one(TEXT.replace(SECRET, "12:30")),
    "a date in an extension": one(
        TEXT.replace("    server:", "    extensions: [{name: a, extension: {at: 2024-01-02}}]\n    server:")
    ),
    "no kind or version": one(only(config(), "current-context", "clusters", "users", "contexts")),
    "unknown fields and nulls": one(config({"novel": 1, "proxy-url": None}, preferences={"colors": True}, novel=[])),
    "not yaml": one(f"token: [{SECRET}", "yaml: line|did not find expected", "not valid YAML"),
    "plain text": one(SECRET, "cannot unmarshal string", "it must be a mapping"),
    "another kind": one(config(kind="Secret"), 'no kind "Secret"', "not of kind Config"),
    "another version": one(config(apiVersion="v2"), 'version "v2"', "apiVersion v1"),
    "a mapping for a list": one(config(users={"a": SECRET}), "cannot unmarshal object.*users", "users must be a list"),
    "a number as a token": user({"token": 12345678}, "cannot unmarshal number.*token", "token must be text"),
    "text for a switch": cluster({"insecure-skip-tls-verify": "false"}, "of type bool", "must be true or false"),
    "a name twice": one(config(users=config()["users"] * 2), "duplicate name", "duplicate name"),
    "empty": one("", NO_SERVER, "is empty"),
    "missing": one(None, NO_SERVER, "does not exist"),
    "a folder": Case({"kube/pki": None, "kube/config": TEXT}, ("is a directory", "Is a directory")),
}
MERGING = {
    "an empty file first": Case({"kube/empty": "", "kube/config": TEXT}),
    "comments and nulls": Case({"a": "# none\n", "b": "clusters: null\nusers: []\n", "c": "{}", "kube/config": TEXT}),
    "a missing file and an empty entry": Case({"none": None, "": None, "kube/config": TEXT}),
    "the first definition wins": Case({"a": OTHER, "kube/config": TEXT}),
    "entries are not mixed": Case({"a": config(user=pair(BOB.pem, BOB.key)), "kube/config": TEXT}),
    "the first current context wins": Case(
        {"a": {"current-context": "b"}, "c": TEXT, "d": config(user={"token": "b"}, name="b")}
    ),
    "paths are relative to their own file": Case(
        {"a": only(config(), "current-context", "contexts"), "kube/config": config(user={"tokenFile": "token"})}
    ),
    "a broken later file": Case({"kube/config": TEXT, "a": "["}, ("error loading config file", "/a is not valid YAML")),
}
CONTEXTS = {
    "a namespace": one(TEXT.replace("    user: lab", "    user: lab\n    namespace: other")),
    "faults of unused entries": one(config(users=[*config()["users"], {"name": "b", "user": {"tokenFile": "none"}}])),
    "no current context": one(TEXT.replace("current-context: lab", ""), NO_SERVER, "selects no context"),
    "an unknown context": one(config(**{"current-context": "x"}), "context was not found", "has no context 'x'"),
    "an unknown cluster": one(config(clusters=[]), NO_SERVER, "has no cluster 'lab'"),
    "an unknown user": one(config(users=[]), "enter Username", "has no user 'lab'"),
    "an unknown user without tls": one(config({"server": "http://127.0.0.1:<plain>"}, users=[])),
}
CLUSTERS = {
    "a ca without key identifiers": cluster({}),
    "a relative ca": cluster({CA_DATA: None, "certificate-authority": "pki/../ca.crt"}),
    "a bundle with remarks": cluster(
        {CA_DATA: data(f"# Café\n{OTHER_CA.pem}subject=ca\n{CA.pem}".replace("\n", "\r\n"))}
    ),
    "base64 in lines": cluster({CA_DATA: base64.encodebytes(CA.pem.encode()).decode()}),
    "an intermediate as the ca": cluster({CA_DATA: data(MIDDLE_CA.pem)}, server="under_middle"),
    "a self-signed server": cluster({CA_DATA: data(SERVERS["self_signed"].pem)}, server="self_signed"),
    "the server's certificate as the ca": cluster({CA_DATA: data(SERVERS["usual"].pem)}),
    "tls-server-name": cluster({"tls-server-name": INNER_NAME}, server="named"),
    "insecure": cluster({CA_DATA: None, "insecure-skip-tls-verify": True}, server="expired"),
    "a path": cluster({"server": "https://127.0.0.1:<usual>/k8s/clusters/c-1/", "disable-compression": True}),
    "a query": cluster({"server": "https://127.0.0.1:<usual>?a=b"}),
    "a scheme in capitals": cluster({"server": "HTTPS://127.0.0.1:<usual>"}),
    "a login in the server": cluster({"server": "https://u:p%40ss@127.0.0.1:<usual>"}),
    "no token goes over http": one(config({"server": "http://127.0.0.1:<plain>"}, {"token": SECRET, "as": "bob"})),
    "no scheme": cluster({"server": "127.0.0.1:<plain>"}),
    "no server": cluster({"server": None}, NO_SERVER + "|no server found", "has no server"),
    "no url": cluster({"server": "https://127.0.0.1:port"}, "must be a URL|invalid port", "is not a URL"),
    "a closed port": cluster({}, "refused", "Connection refused", server="closed"),
    "https to http": cluster({}, "HTTP response to HTTPS|not look like a TLS", "answers in plain HTTP", server="plain"),
    "another ca": cluster({CA_DATA: data(OTHER_CA.pem)}, "unknown authority", "unknown authority"),
    "no ca": cluster({CA_DATA: None}, "unknown authority", "unknown authority"),
    "an expired server": cluster({}, "has expired", "has expired", server="expired"),
    "another address": cluster({}, "cannot validate certificate for 127", "not valid for '127", server="named"),
    "another name": cluster({"tls-server-name": "x.test"}, "not x.test", "not valid for 'x.test'"),
    "only a common name": cluster(
        {"tls-server-name": INNER_NAME}, "Common Name", "not valid for", server="common_name"
    ),
    "a missing ca": cluster(
        {CA_DATA: None, "certificate-authority": "x"}, "unable to read certificate-auth", "authority file .* No such"
    ),
    "a ca that is not base64": cluster({CA_DATA: CA.pem}, "illegal base64", "must be base64"),
    "a ca that is not pem": cluster({CA_DATA: data("text")}, "as PEM block", "no PEM certificate"),
    "a ca twice": cluster({"certificate-authority": "ca.crt"}, "both specified", "both certificate-authority and"),
    "a ca and insecure": cluster({"insecure-skip-tls-verify": True}, "with the insecure flag", "and insecure-skip"),
}
PROXIES = {
    **{
        f"{scheme} proxy {note}": cluster({**INNER, "proxy-url": f"{scheme}://{login}127.0.0.1:<{scheme}>"})
        for scheme in ("http", "https", "socks5")
        for note, login in (("without a login", ""), ("with a login", "u:p%40ss@"))
    },
    **{
        f"{scheme} proxy and tls-server-name": cluster(
            {"proxy-url": f"{scheme}://127.0.0.1:<{scheme}>", "tls-server-name": INNER_NAME}, server="named"
        )
        for scheme in ("http", "socks5")
    },
    **{
        f"a dead {scheme} proxy": cluster(
            {"proxy-url": f"{scheme}://u:{SECRET}@127.0.0.1:<closed>"}, "refused", "through the proxy .*refused"
        )
        for scheme in ("http", "socks5")
    },
    "another proxy": cluster(
        {"proxy-url": "ftp://127.0.0.1:<http>"}, "unsupported scheme", "not an http, https or socks5"
    ),
}
USERS = {
    "a token file": user({"tokenFile": "token"}),
    "a token and its file": user({"token": SECRET, "tokenFile": "token"}),
    "a token and a missing file": user({"token": SECRET, "tokenFile": "none"}),
    "a password": user({"username": "ü", "password": "p:ß"}),
    "a certificate": user(pair(ALICE.pem, ALICE.key)),
    "a certificate's files": user({"client-certificate": "pki/alice.crt", "client-key": "pki/alice.key"}),
    "one file for both": user({"client-certificate": "pki/alice.pem", "client-key": "pki/alice.pem"}),
    "a certificate and a token": user({**pair(ALICE.pem.strip(), ALICE.key), "token": SECRET}),
    "a key alone": user({"client-key-data": data(ALICE.key), "token": SECRET}),
    "impersonation": user(
        {
            "token": SECRET,
            "as": "Łucja",
            "as-uid": "7",
            "as-groups": ["a", "b"],
            "as-user-extra": {"x.io/why": ["1", "2"]},
        }
    ),
    "a missing token file": user({"tokenFile": "none"}, "no such file", "tokenFile file .* No such file"),
    "a token of two lines": user({"token": f"{SECRET}\nb"}, "invalid header", "HTTP cannot carry"),
    "two methods": user({"token": SECRET, "username": "u"}, *["more than one authentication method"] * 2),
    "no key": user({"client-certificate": "pki/alice.crt"}, "client-key must be specified", "no client-key"),
    "a missing key": user(
        {"client-certificate": "pki/alice.crt", "client-key": "x"}, "read client-key", "key file .* No such"
    ),
    "a key twice over": user(
        {**pair(ALICE.pem, ALICE.key), "client-key": "pki/alice.key"}, "both specified", "both client-key"
    ),
    "another key": user(pair(ALICE.pem, BOB.key), "does not match", "do not match"),
    "an encrypted key": user(
        pair(ALICE.pem, ALICE.key_under(BestAvailableEncryption(b"x"))), "parse private key", "encrypted"
    ),
    "a certificate that is not pem": user(pair("text", ALICE.key), "any PEM data", "not both PEM"),
    "groups and no user": user({"token": SECRET, "as-groups": ["a"]}, "without impersonating a user", "and no user"),
}
PLUGINS = {
    "a plugin": plugin(args=["a b", "$HOME"], env={"GIVEN": "1"}, interactiveMode="IfAvailable"),
    "a plugin on the path": plugin(command="plugin", apiVersion=BETA, interactiveMode=None, args=None),
    "a plugin that is told the cluster": plugin(
        provideClusterInfo=True,
        cluster={
            CA_DATA: None,
            "certificate-authority": "ca.crt",
            "tls-server-name": INNER_NAME,
            "extensions": EXTENSION,
        },
    ),
    "a plugin's certificate": plugin(status={"clientCertificateData": BOB.pem, "clientKeyData": BOB.key}),
    "a plugin's certificate and token": plugin(
        status={"clientCertificateData": BOB.pem, "clientKeyData": BOB.key, "token": "t"}
    ),
    "a plugin's expiry": plugin(status={"token": "t", "expirationTimestamp": "2100-01-01T00:00:00.123456789Z"}),
    "a token before a plugin": plugin(command="false", beside={"token": SECRET}),
    "a certificate before a plugin": plugin(command="false", beside=pair(ALICE.pem, ALICE.key)),
    "a missing plugin": plugin(
        "not found(?s:.*)Get it", "not found. Get it", command="no-such-plugin", installHint="Get it."
    ),
    "a plugin that cannot run": plugin("permission denied", "Permission denied", command="./token"),
    "a failing plugin": plugin(
        "SSO has expired(?s:.*)exit code 3",
        "exit code 3: SSO has expired",
        command="sh",
        args=["-c", "echo SSO has expired $GIVEN >&2; exit 3"],
        env={"GIVEN": SECRET},
    ),
    "a plugin's prose": plugin("decoding stdout", "other than an ExecCredential", command="echo", args=[SECRET]),
    "a plugin's other version": plugin(
        "plugin returned version", "does not answer in the apiVersion", env={"AS": BETA}
    ),
    "a plugin without a token": plugin("didn't return a token", "neither a token", status={"token": ""}),
    "a plugin without a key": plugin(
        "only certificate or key", "with its key", status={"clientCertificateData": BOB.pem}
    ),
    "a plugin for a terminal": plugin("cannot support interactive mode", "has no terminal", interactiveMode="Always"),
    "no interactiveMode": plugin("interactiveMode must be", "needs the interactiveMode", interactiveMode=None),
    "no command": plugin("command must be", "has no command", command=None),
    "an old plugin": plugin("invalid apiVersion", "needs the apiVersion", apiVersion=f"{V1}alpha1"),
    "a plugin and a provider": plugin("in combination with an exec", "both exec and auth-provider", beside=oidc({})),
}
PROVIDERS = {
    "oidc": user(oidc({"id-token": VALID_JWT})),
    "oidc renewed": user(RENEWABLE),
    "oidc expired": user(oidc({"id-token": EXPIRED_JWT}), "without refresh-token", "no refresh-token"),
    "oidc revoked": user(oidc({"refresh-token": SECRET}), "invalid_grant", "invalid_grant"),
    "oidc without a jwt": user(oidc({"id-token": SECRET}), "not a valid JWT", "not a valid JWT"),
    "oidc without a client": user(oidc({"client-id": ""}), "provide client-id", "no client-id"),
    "gcp": user({"auth-provider": {"name": "gcp"}}, "has been removed", "has been removed"),
}
GROUPS = (FILES, MERGING, CONTEXTS, CLUSTERS, PROXIES, USERS, PLUGINS, PROVIDERS)
CASES = [(name, case) for group in GROUPS for name, case in group.items()]
