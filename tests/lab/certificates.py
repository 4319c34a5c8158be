"""Certificates for the lab's servers."""

import os
import subprocess


def make_certificate(folder, name, *extensions, signer=()):
    command = ["openssl", "req", "-config", os.devnull, "-x509", "-nodes", "-days", "30", "-subj", f"/CN=lab-{name}"]
    command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-keyout", f"{name}.key", "-out", f"{name}.crt"]
    for extension in ("subjectKeyIdentifier=hash", *extensions):
        command += ["-addext", extension]
    subprocess.run([*command, *signer], cwd=folder, check=True, capture_output=True, timeout=30)
