"""Fuzzes the parsers side by side, and fails on any finding: `make fuzz`, with SECONDS and TARGETS."""

import argparse
import os
import re
import shutil
import subprocess
import sys

from tests.fuzz.inputs import SOURCES, TARGETS

WORK = SOURCES.parents[1] / "build" / "fuzz"


def start(name, seconds):
    """The corpus grows from run to run. Findings are those of this run."""
    corpus, findings = WORK / name / "corpus", WORK / name / "findings"
    shutil.rmtree(findings, ignore_errors=True)
    findings.mkdir(parents=True)
    corpus.mkdir(exist_ok=True)
    flags = [f"-max_total_time={seconds}", f"-dict={SOURCES / name / 'words.dict'}", f"-artifact_prefix={findings}/"]
    flags += ["-max_len=4096", "-rss_limit_mb=512", "-timeout=300", "-report_slow_units=300", "-print_final_stats=1"]
    command = [sys.executable, "-m", "tests.fuzz.engine", name, findings, *flags, corpus, SOURCES / name / "seeds"]
    with (WORK / name / "log").open("w") as log:
        return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)


def finish(name, process):
    """Prints the target's figures, and tells whether it passed."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    counted = re.search(rb"number_of_executed_units: (\d+)", (WORK / name / "log").read_bytes())
    executions = int(counted[1]) if counted else 0
    findings = sorted((WORK / name / "findings").iterdir())
    print(f"{name}: {executions:,} executions, {usage.ru_utime + usage.ru_stime:.0f} CPU s, {len(findings)} findings")
    for finding in findings:
        print(f"  {finding}")
    passed = executions > 0 and process.returncode == 0 and not findings
    if not passed:
        print(f"  See {WORK / name / 'log'}")
    return passed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("targets", nargs="*", help=f"any of {', '.join(TARGETS)}")
    arguments = parser.parse_args()
    if arguments.seconds < 1 or not set(arguments.targets) <= set(TARGETS):
        parser.error(f"give at least one second, and targets among {', '.join(TARGETS)}")
    running = {name: start(name, arguments.seconds) for name in dict.fromkeys(arguments.targets or TARGETS)}
    verdicts = [finish(name, process) for name, process in running.items()]
    sys.exit(0 if all(verdicts) else 1)


if __name__ == "__main__":
    main()
