"""The lab's SSH keys and configuration. All hosts share one host key."""

import subprocess

AUTHORIZED_KEYS = "/etc/ssh/lab_authorized_keys"  # on each host


def config_file(lab):
    return lab.directory / "ssh" / "config"


def server_command(lab):
    return ["/usr/sbin/sshd", "-D", "-e", "-f", lab.directory / "ssh" / "sshd_config"]


def authorize(host, only_from=None):
    """Let the lab's key in, from anywhere or from one address."""
    key = (host.lab.directory / "ssh" / "client_key.pub").read_text()
    host.path(AUTHORIZED_KEYS).write_text(f'from="{only_from}" {key}' if only_from else key)


def connection_vars(lab, jump=None):
    """Ansible variables for the lab's hosts. Keep them off the controller, which has another Python."""
    return {
        "ansible_user": "root",
        "ansible_ssh_private_key_file": str(lab.directory / "ssh" / "client_key"),
        "ansible_ssh_common_args": f"-F {config_file(lab)}" + (f" -o ProxyJump={jump}" if jump else ""),
        "ansible_python_interpreter": "/usr/bin/python3",
        "ansible_pipelining": True,
    }


def prepare(lab):
    if config_file(lab).exists():
        return
    folder = config_file(lab).parent
    folder.mkdir()
    for key in ("client_key", "host_key"):
        keygen = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "lab", "-f", folder / key]
        subprocess.run(keygen, check=True, timeout=30)
    (folder / "known_hosts").write_text("* " + (folder / "host_key.pub").read_text())
    (folder / "sshd_config").write_text(
        f"""\
HostKey {folder}/host_key
AuthorizedKeysFile {AUTHORIZED_KEYS}
AuthenticationMethods publickey
UsePAM no
StrictModes no
MaxStartups 100
# The default exchange costs several times the CPU.
KexAlgorithms curve25519-sha256
Subsystem sftp internal-sftp
"""
    )
    config_file(lab).write_text(
        f"""\
User root
IdentityFile {folder}/client_key
IdentitiesOnly yes
UserKnownHostsFile {folder}/known_hosts
StrictHostKeyChecking yes
UpdateHostKeys no
BatchMode yes
ConnectTimeout 10
ServerAliveInterval 10
"""
    )
