"""Starts a lab, runs `site` on it, and prints what the real Prometheus scrapes."""

import argparse
import subprocess
import sys
import time

from tests.lab.core import ROOT, Lab
from tests.lab.inventory import UTM_URL
from tests.lab.monitoring import Monitoring

JOBS = {"ufm-telemetry": ("Telemetry instances", "instance"), "dts-metrics": ("DPUs", "dpu_instance")}


def inside():
    lab = Lab.current()
    site = ["env", "ANSIBLE_DISPLAY_SKIPPED_HOSTS=false", "ansible-playbook", "aifabric.telemetry.site"]
    subprocess.run([*site, "-i", lab.directory / "inventory"], stdin=subprocess.DEVNULL, timeout=900, check=True)
    monitoring = Monitoring(lab)
    print(f"Inside the lab, UTM is at {UTM_URL} and Prometheus at {monitoring.url()}. Prometheus scrapes:")
    for job, (title, label) in JOBS.items():
        print(f"\n{title}")
        for series in sorted(monitoring.query(f'scrape_samples_scraped{{job="{job}"}}'), key=str):
            print(f"  {series['metric'][label]:24}{series['value'][1]:>5} samples")


def outside(keep):
    lab, started = ROOT / "tests/lab/lab", time.monotonic()
    me = ["--", "python", "-m", "tests.lab.demo", "--inside"]
    for command in [["up"], ["exec", *me]] if keep else [["run", *me]]:
        if subprocess.run([lab, *command], timeout=1800, check=False).returncode:
            sys.exit("The demo failed.")
    print(f"\nDone in {time.monotonic() - started:.0f} s.")
    if keep:
        print("Enter the lab with `tests/lab/lab exec bash`, and stop it with `tests/lab/lab down`.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", action="store_true", help="leave the lab running, for two hours at most")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    inside() if arguments.inside else outside(arguments.keep)
