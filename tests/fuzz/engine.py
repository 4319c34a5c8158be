"""One target under atheris: `engine NAME FINDINGS [libFuzzer's arguments]`. It goes on after a finding."""

import signal
import sys
import traceback
from pathlib import Path

import atheris

from tests.fuzz.inputs import load_check

CPU_SECONDS = 3  # for one input. Not wall time, so that a busy machine finds nothing


class Slow(BaseException):
    """No parser may catch it."""


def interrupt(*_):
    raise Slow(f"more than {CPU_SECONDS} s of CPU")


def keep(findings, data, error):
    """The first input for each kind of error and place."""
    place = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__][-1]
    path = findings / f"{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}"
    if not path.exists():
        path.write_bytes(data)
        print(f"Finding {path}:\n{traceback.format_exc(limit=-8)[:4000]}", file=sys.stderr, flush=True)


def main():
    program, name, findings, *flags = sys.argv
    with atheris.instrument_imports(exclude=["tests"]):
        check = load_check(name)

    def try_one(data):
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
            try:
                check(data)
            finally:
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        except (Exception, Slow) as error:
            keep(Path(findings), data, error)

    signal.signal(signal.SIGVTALRM, interrupt)
    atheris.Setup([program, *flags], try_one)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
