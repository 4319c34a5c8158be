"""A synthetic InfiniBand look-alike: the kernel's sysfs files, and device nodes that lead to /dev/null."""

import os
import shutil
import stat

DEFAULT_HCAS = {"mlx5_0": "active", "mlx5_1": "active", "mlx5_2": "ethernet", "mlx5_3": "down"}
PORT_FILES = ("link_layer", "state", "phys_state", "rate")
KINDS = {
    "active": ("InfiniBand", "4: ACTIVE", "5: LinkUp", "400 Gb/sec (4X NDR)"),
    "init": ("InfiniBand", "2: INIT", "5: LinkUp", "400 Gb/sec (4X NDR)"),
    "down": ("InfiniBand", "1: DOWN", "3: Disabled", "10 Gb/sec (4X SDR)"),
    "ethernet": ("Ethernet", "4: ACTIVE", "5: LinkUp", "100 Gb/sec (4X EDR)"),
}


def _sysfs_files(kind, host_number, index):
    guid = f"0200:0000:{host_number:04x}:{index:04x}"
    port = {
        **dict(zip(PORT_FILES, KINDS[kind])),
        "lid": hex(host_number * 16 + index if kind == "active" else 0),
        "sm_lid": hex(1 if kind == "active" else 0),
        "cap_mask": "0xa751e848",
        "gids/0": f"fe80:0000:0000:0000:{guid}",
    }
    device = {"node_guid": guid, "sys_image_guid": guid, "hca_type": "MT4129", "fw_ver": "28.41.1000"}
    return {**device, "board_id": "MT_0000000838", **{f"ports/1/{name}": text for name, text in port.items()}}


def install(root, hcas, host_number):
    """Replace the HCAs of the host whose file system is at root. With none, the folders are absent."""
    sysfs, devices = root / "sys/class/infiniband", root / "dev/infiniband"
    mad = root / "sys/class/infiniband_mad"
    for folder in (sysfs, mad, devices):
        if folder.exists():
            shutil.rmtree(folder)
    for index, (name, kind) in enumerate(hcas.items()):
        for path, text in _sysfs_files(kind, host_number, index).items():
            (sysfs / name / path).parent.mkdir(parents=True, exist_ok=True)
            (sysfs / name / path).write_text(text + "\n")
        (mad / f"umad{index}").mkdir(parents=True)
        (mad / f"umad{index}/ibdev").write_text(f"{name}\n")
        (mad / f"umad{index}/port").write_text("1\n")
        nodes = [f"umad{index}", f"issm{index}", f"uverbs{index}"]
        if kind == "active":
            # A container gets the machine's real sysfs, so the TI stand-in learns the state from this node.
            nodes.append(f"lab-active-{name}")
        devices.mkdir(exist_ok=True)
        for node in nodes:
            os.mknod(devices / node, stat.S_IFCHR | 0o600, os.makedev(1, 3))
