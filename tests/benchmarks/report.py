"""The health report's size, and its times to render, load and filter, for synthetic fleets. It needs no lab.

tests/setup/with-tools python -m tests.benchmarks.report [--dpus 500 5000]

There is a host with two TIs for every five DPUs. Each time is the median of three runs, in CPU seconds, so that a
busy machine changes it little: of Python to render, and otherwise of the page's main thread in headless Chromium, up
to the next painted frame. "Filter" is the slowest key while a DPU's name is typed.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from tests.tools.report import sites
from tests.tools.report.browser import chromium, write

RUNS = 3
FLEETS = {"1 in 100": sites.troubled, "all": sites.broken}
GOALS = {"load": 3.0, "filter": 1.0}  # seconds, with one in a hundred at fault
PAINTED = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));"
LOAD = f"async () => {{ {PAINTED} }}"
TYPE = f"""async (text) => {{
  const field = document.getElementById("filter");
  field.value = text;
  field.dispatchEvent(new Event("input", {{bubbles: true}}));
  {PAINTED}
}}"""


def stopwatch(page):
    """Returns a function that runs a script, and gives the main thread's CPU time since it was last called."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    readings = [0]

    def lap(script, argument=None):
        page.evaluate(script, argument)
        metrics = {metric["name"]: metric["value"] for metric in session.send("Performance.getMetrics")["metrics"]}
        readings.append(metrics["ThreadTime"])
        return readings[-1] - readings[-2]

    return lap


def measure(browser, health, folder):
    start = time.process_time()
    address = write(health, folder)
    rendering = time.process_time() - start
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    blank = folder / "blank.html"
    blank.touch()
    page.goto(blank.as_uri())  # starts the process that the stopwatch reads
    lap = stopwatch(page)
    page.goto(address, timeout=120_000)
    load = lap(LOAD)
    name = health["dpus"][-2]["name"]
    keys = [lap(TYPE, name[:length]) for length in range(1, len(name) + 1)]
    clear = lap(TYPE, "")
    page.close()
    size = (folder / "health.html").stat().st_size / 1e6
    return {"MB": size, "render": rendering, "load": load, "filter": max(keys), "clear": clear}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dpus", type=int, nargs="+", default=[500, 5000])
    counts, missed = parser.parse_args().dpus, []
    print(f"{'DPUs':>6}{'at fault':>10}{'MB':>10}{'render s':>10}{'load s':>10}{'filter s':>10}{'clear s':>10}")
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        for count in counts:
            for share, build in FLEETS.items():
                health = build(max(count // 5, 8), count)
                runs = [measure(browser, health, Path(folder)) for _ in range(RUNS)]
                figures = {name: median(run[name] for run in runs) for name in runs[0]}
                print(f"{count:>6}{share:>10}" + "".join(f"{figure:>10.2f}" for figure in figures.values()), flush=True)
                if build is sites.troubled:
                    missed += [f"{name} at {count} DPUs" for name, goal in GOALS.items() if figures[name] > goal]
    if missed:
        sys.exit(f"Slower than the goal: {'; '.join(missed)}.")


if __name__ == "__main__":
    main()
