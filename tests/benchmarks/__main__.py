"""Times an installed sessionlog beside its peers. Run it with `tests/run bench`."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks import corpus, crowds, quality, real
from tests.benchmarks.speed import Speed
from tests.benchmarks.timing import shown, size_of, timed
from tests.benchmarks.waits import Waits
from tests.support.home import CHECKOUT, NETWORK, Home

PYTHON = os.path.realpath(sys.executable)
PARTS = ("real", "quality", "peers", "browser", "alone", "waits", "crowds")


def prepare(scratch, options):
    """All that needs the network."""
    home = Home(scratch / "home")
    if options.corpus:
        copy = ("cp", "--archive", "--reflink=auto")
        stores = [
            p
            for name in (".claude", ".codex", ".pi", "truth.json")
            for p in options.corpus.glob(name)
        ]
        subprocess.run([*copy, *stores, home.path], check=True)
    else:
        corpus.write_sessions(home, options.sessions, options.seed)
    print(f"Corpus: {shown(size_of(home.path), 'MB')}.", flush=True)
    home.ok(sys.executable, "-m", "venv", scratch / "peers")
    pip = scratch / "peers/bin/pip"
    home.ok(pip, "install", "fast-resume", "agentsview", env=NETWORK, timeout=900)
    print("Peers:", ", ".join(home.ok(pip, "freeze").split()))
    registry = subprocess.check_output(["npm", "config", "get", "userconfig"], text=True).strip()
    npm = shutil.which("npm"), "install", "--prefix", scratch / "peers", "--userconfig", registry
    subprocess.run(
        [*npm, "--loglevel", "error", "ccusage@20.0.24"],
        env=os.environ | {"HOME": str(scratch)},
        check=True,
    )
    took = timed(home, PYTHON, CHECKOUT / "install.py", "--mcp", env=NETWORK)
    print(f"`python install.py --mcp`: {shown(took, 's')}.", flush=True)


def prepare_real(scratch):
    for name, options in (("real", ["--mcp"]), ("meaning", ["--meaning"])):
        real.unpack(home := Home(scratch / name))
        took = timed(home, PYTHON, CHECKOUT / "install.py", *options, env=NETWORK)
        print(f"Real sessions, `{' '.join(['install.py', *options])}`: {shown(took, 's')}.")


def main():
    parser = argparse.ArgumentParser(prog="tests/run bench", description=__doc__)
    parser.add_argument("--sessions", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--corpus", type=Path, help="copy the stores of this synthetic home instead"
    )
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--prepared", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.prepared:
        home = Home(options.prepared / "home")
        author = corpus.Author(options.seed)
        if "real" in options.only and real.SESSIONS.is_dir():
            plain, with_meaning = (Home(options.prepared / name) for name in ("real", "meaning"))
            real.measure(plain, options.prepared / "peers/bin/fr", with_meaning)
            if "waits" in options.only:
                Waits(plain, author).measure("Real sessions")
        if "quality" in options.only:
            quality.measure(home, options.seed)
        speed = Speed(home, options.prepared, author)
        for name, part in (
            ("peers", speed.beside_peers),
            ("browser", speed.browser),
            ("alone", speed.alone),
            ("waits", lambda: Waits(home, author).measure("Synthetic sessions")),
            ("crowds", lambda: crowds.measure(home, options.prepared)),
        ):
            if name in options.only:
                part()
        return 0
    with tempfile.TemporaryDirectory() as scratch:
        prepare(Path(scratch), options)
        if "real" in options.only and real.SESSIONS.is_dir():
            prepare_real(Path(scratch))
        # A peer reports telemetry, so the measuring has loopback only.
        isolated = [
            "unshare",
            "-rnpf",
            "--mount-proc",
            "--kill-child",
            "sh",
            "-c",
            'ip link set lo up && "$@"',
            "sh",
        ]
        again = [sys.executable, "-m", "tests.benchmarks", *sys.argv[1:], "--prepared", scratch]
        return subprocess.call([*isolated, *again])


if __name__ == "__main__":
    sys.exit(main())
