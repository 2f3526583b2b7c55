#!/usr/bin/env python3
"""Installs smallscope as users do, and tries it outside the checkout.

git         `cargo install --git` of the last commit, and the guides on a clone of it
archives    the same from the `cargo package` archives of the working tree
build-time  the CPU time that the last commit's library adds to a cold `cargo test`, beside proptest's
"""

import argparse
import json
import os
import re
import resource
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Shared by the steps, so that each dependency is compiled once.
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve() / "packaging"
BLOCK = re.compile(r"(.*?)^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
# Each is followed up to its first block that is marked `ignore`.
GUIDES = ("first-check", "invariant", "unsafe-collection", "sequences")
CHECK = (
    "check --source list.rs --method List::insert --spec list.als"
    " --invariant sorted --post added --scope 3 --keep-going"
)


def run(
    words: list[str | Path], folder: Path, code: int | None = 0, **variables: str | Path
) -> str:
    """Returns both streams. Any exit code will do if `code` is None."""
    print("+", *words, flush=True)
    environment = {
        name: value for name, value in os.environ.items() if name not in ("CI", "RUST_BACKTRACE")
    }
    environment |= {
        name: str(value) for name, value in {"CARGO_TARGET_DIR": TARGET, **variables}.items()
    }
    done = subprocess.run(
        words,
        check=False,
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    if code not in (None, done.returncode):
        sys.exit(f"{done.stdout}\nexit {done.returncode}, not {code}")
    return done.stdout


def try_binary(work: Path) -> None:
    folder = shutil.copytree(ROOT / "tests/samples", work / "samples")
    for line, code, inputs in [
        ("demo list::merge_sort --scope 3", 0, 1 + 3 + 9 + 27),
        (CHECK, 1, 60),
    ]:
        words: list[str | Path] = [work / "bin/smallscope", *line.split(), "--json"]
        output = run(words, folder, code, XDG_CACHE_HOME=work / "cache")
        report = json.loads(next(row for row in output.splitlines() if row.startswith("{")))
        if (report["inputs"], report["complete"]) != (inputs, True):
            sys.exit(f"{output}\nexpected {inputs} inputs")


def follow_guide(name: str, work: Path, checkout: Path) -> None:
    """Does with each block what the prose before it says. A `text` block is expected output."""
    folder, output = work, ""
    comparisons: list[tuple[str, str]] = []
    steps = (ROOT / f"docs/{name}.md").read_text("utf-8").partition("```rust,ignore")[0]
    for prose, language, block in BLOCK.findall(steps):
        words = " ".join(prose.split())
        if language == "sh":
            lines = run(
                ["sh", "-ec", f"trap pwd EXIT\n{block}"], folder, None, SMALLSCOPE=checkout
            ).splitlines()
            folder, output = Path(lines[-1]), "\n".join(lines)
        elif language == "text":
            comparisons.append((block, output))
        elif named := re.search(r"Replace `(\S+)` with this|Put this in `(\S+)`", words):
            (folder / (named[1] or named[2])).write_text(block, "utf-8")
        elif named := re.search(r"Add this to the end of `(\S+)`", words):
            with (folder / named[1]).open("a", encoding="utf-8") as file:
                file.write(block)
        elif named := re.search(r"Replace the line that starts with `(.+?)`", words):
            source = folder / "src/lib.rs"
            lines = source.read_text("utf-8").splitlines(keepends=True)
            source.write_text(
                "".join(block if line.lstrip().startswith(named[1]) else line for line in lines),
                "utf-8",
            )
        else:
            sys.exit(f"what is to be done with the block after this?\n{prose}")
    wrong = [
        f"{real}\n\n{name} shows:\n{shown}"
        for shown, real in comparisons
        if shown.strip() not in real
    ]
    if wrong or not comparisons:
        sys.exit("\n".join(wrong) or f"{name} shows no output")


def try_installation(work: Path, sources: Path) -> None:
    """The binary must do without the sources that it was built from."""
    hidden = sources.rename(work / "hidden")
    try_binary(work)
    hidden.rename(sources)
    for name in GUIDES:
        follow_guide(name, work, sources)


def from_git(work: Path) -> None:
    checkout = work / "checkout"
    run(["git", "clone", "--quiet", ROOT, checkout], work)
    run(
        [
            "cargo",
            "install",
            "--git",
            checkout.as_uri(),
            "smallscope-cli",
            "--locked",
            "--debug",
            "--root",
            work,
        ],
        work,
    )
    try_installation(work, checkout)


def from_archives(work: Path) -> None:
    packaged, unpacked = work / "packaged", work / "unpacked"
    flags = ["--workspace", "--exclude=smallscope-tests", "--no-verify", "--allow-dirty"]
    output = run(["cargo", "package", *flags], ROOT, CARGO_TARGET_DIR=packaged)
    if "warning" in output:
        sys.exit(output)
    patches = ["[patch.crates-io]"]
    for archive in packaged.glob("package/*.crate"):
        name = archive.stem.rsplit("-", 1)[0]
        with tarfile.open(archive) as files:
            files.extractall(unpacked, filter="data")
        folder = (unpacked / archive.stem).rename(
            unpacked / ("driver" if name == "smallscope" else name)
        )
        for shared in ("LICENSE-APACHE", "LICENSE-MIT", "README.md"):
            if (folder / shared).read_bytes() != (ROOT / shared).read_bytes():
                sys.exit(f"{name} has another {shared}")
        patches.append(f"{name}.path = {json.dumps(str(folder))}")
    (work / ".cargo").mkdir()
    (work / ".cargo/config.toml").write_text("\n".join(patches), "utf-8")
    run(
        ["cargo", "install", "--path", unpacked / "smallscope-cli", "--debug", "--root", work], work
    )
    try_installation(work, unpacked)


def forget_own_packages() -> None:
    """Cargo would take what it installed from another commit for fresh."""
    for fingerprint in TARGET.glob("debug/.fingerprint/*"):
        if fingerprint.name.startswith(("smallscope", "alloy-lite")):
            shutil.rmtree(fingerprint)


def cold_build_seconds(folder: Path, dependency: list[str | Path]) -> float:
    run(["cargo", "new", "--lib", folder], folder.parent)
    if dependency:
        run(["cargo", "add", "--dev", *dependency], folder)
    run(["cargo", "fetch"], folder)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(["cargo", "test", "--no-run"], folder, CARGO_TARGET_DIR=folder / "target")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def build_time(work: Path) -> None:
    alone = cold_build_seconds(work / "alone", [])
    # A path dependency would be built incrementally, which proptest's crates are not.
    ours = cold_build_seconds(work / "ours", ["smallscope", "--git", ROOT.as_uri()]) - alone
    theirs = cold_build_seconds(work / "theirs", ["proptest"]) - alone
    print(
        f"smallscope adds {ours:.0f} CPU seconds, and proptest {theirs:.0f}: {ours / theirs:.1f} times"
    )


STEPS: dict[str, Callable[[Path], None]] = {
    "git": from_git,
    "archives": from_archives,
    "build-time": build_time,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("steps", nargs="+", choices=STEPS)
    for step in parser.parse_args().steps:
        forget_own_packages()
        with tempfile.TemporaryDirectory() as work:
            STEPS[step](Path(work))
        print(f"{step}: done")


if __name__ == "__main__":
    main()
