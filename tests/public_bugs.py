#!/usr/bin/env python3
"""Times smallscope and proptest, each with no settings, on checks of published bugs.

FOLDER has one Rust file for each bug: a `#[smallscope::test] fn check`, under comments that give
its crate (`// dep: NAME`), two releases (`// faulty: 1.0.0`, `// fixed: 1.0.1`) and any
`// features: NAME`. The proptest twin of a check has the same body, and `any` for each parameter.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

LIBRARY = Path(__file__).resolve().parent.parent / "driver"
SIDES = ("faulty", "fixed")
SECONDS = 60
# `any::<usize>()` is never a valid index or length, so nobody would write it.
SIZES = "0..100usize"
TEST = re.compile(
    r"#\[smallscope::test(?:\(start = (.*?)\))?\]\s*fn check\((.*?)\)\s*\{", re.DOTALL
)


@dataclass
class Case:
    name: str
    text: str
    header: dict[str, str]


@dataclass
class Run:
    has_passed: bool
    seconds: float


def read_cases(folder: Path) -> list[Case]:
    """Leaves out the checks that take a probe type, which proptest has no twin of."""
    texts = {path.stem: path.read_text() for path in sorted(folder.glob("*.rs"))}
    return [
        Case(name, text, dict(re.findall(r"^// ([a-z ]+): (.+)$", text, re.MULTILINE)))
        for name, text in texts.items()
        if "probe" not in text
    ]


def strategy(rust_type: str) -> str:
    return {"usize": SIZES, "&str": "any::<String>()"}.get(rust_type, f"any::<{rust_type}>()")


def proptest_twin(text: str) -> str:
    def test(match: re.Match[str]) -> str:
        start, parameters = match.groups()
        types = [part.split(": ")[1] for part in re.split(r", (?=[\w ]+: )", parameters)]
        if start:
            inputs = f"calls in any::<Vec<{types[1]}>>()"
            body = f"let mut object = {start}(); for call in calls {{ body(&mut object, call) }}"
        else:
            inputs = ", ".join(f"x{at} in {strategy(own)}" for at, own in enumerate(types))
            passed = (f"{'&' * own.startswith('&')}x{at}" for at, own in enumerate(types))
            body = f"body({', '.join(passed)})"
        return f"proptest! {{ #[test] fn check({inputs}) {{ {body} }} }}\nfn body({parameters}) {{"

    def enum(match: re.Match[str]) -> str:
        variants = match[1].replace("usize", f'#[proptest(strategy = "{SIZES}")] usize')
        return f"Debug, proptest_derive::Arbitrary{variants}"

    derived = re.sub(r"smallscope::Relational(.*?\})", enum, text, flags=re.DOTALL)
    return TEST.sub(test, derived) + "use proptest::prelude::*;\n"


def build(work: Path, side: str, cases: list[Case]) -> str:
    """Returns the path of the test binary for one release of each crate."""
    root = work / side
    (root / "src").mkdir(parents=True, exist_ok=True)
    dependencies = {
        "smallscope": f"{{ path = {json.dumps(str(LIBRARY))} }}",
        "proptest": '"1"',
        "proptest-derive": '"0"',
    }
    modules = "#![cfg(test)]\n#![allow(warnings)]\n"
    for case in cases:
        crate, version = case.header["dep"], case.header[side]
        features = case.header.get(f"{side} features", case.header.get("features", "")).split()
        alias = re.sub(r"\W", "_", f"{crate}_{version}")
        dependencies[alias] = (
            f'{{ package = "{crate}", version = "={version}", features = {json.dumps(features)} }}'
        )
        text = case.text + f"use ::{alias} as {crate.replace('-', '_')};\n"
        for tool, source in [("smallscope", text), ("proptest", proptest_twin(text))]:
            (root / "src" / f"{case.name}_{tool}.rs").write_text(source)
            modules += f"mod {case.name}_{tool};\n"
    (root / "src/lib.rs").write_text(modules)
    listed = "".join(f"{name} = {value}\n" for name, value in dependencies.items())
    (root / "Cargo.toml").write_text(
        f'[package]\nname = "{side}"\nedition = "2024"\n[workspace]\n'
        f"[dev-dependencies]\n{listed}[profile.dev]\ndebug = 0\n"
    )
    command = ["cargo", "test", "--lib", "--no-run", "--target-dir", str(work / "target")]
    command.append("--message-format=json-render-diagnostics")
    built = subprocess.run(command, cwd=root, stdout=subprocess.PIPE, text=True, check=True)
    executables = [json.loads(line).get("executable") for line in built.stdout.splitlines()]
    return str([path for path in executables if path][-1])


def run(binary: str, test: str, seed: int) -> Run:
    # Neither tool may save a failure, as the next run would replay it.
    variables = {"CI": "1", "PROPTEST_DISABLE_FAILURE_PERSISTENCE": "1", "RUST_BACKTRACE": "0"}
    variables["PROPTEST_RNG_SEED"] = str(seed)
    started = time.monotonic()
    done = subprocess.run(
        [binary, "--exact", f"{test}::check"],
        env=os.environ | variables,
        capture_output=True,
        timeout=SECONDS,
        check=False,
    )
    return Run(done.returncode == 0, time.monotonic() - started)


def cells(faulty: list[Run], fixed: Run) -> list[str]:
    times = [own.seconds for own in faulty if not own.has_passed]
    share = f", with {len(times)} of {len(faulty)} seeds" if len(times) < len(faulty) else ""
    found = f"{statistics.median(times):.2f} s{share}" if times else "missed"
    return [found, f"{fixed.seconds:.2f} s" if fixed.has_passed else "fails"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=5, help="how often proptest may try")
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir()) / "public-bugs")
    args = parser.parse_args()
    cases = read_cases(args.folder)
    faulty, fixed = (build(args.work.resolve(), side, cases) for side in SIDES)
    print(
        "| Check | smallscope: faulty | fixed | proptest: faulty | fixed |\n|---|--:|--:|--:|--:|"
    )
    for case in cases:
        row = [f"`{case.name}`"]
        for tool, seeds in [("smallscope", 1), ("proptest", args.seeds)]:
            test = f"{case.name}_{tool}"
            row += cells([run(faulty, test, seed) for seed in range(seeds)], run(fixed, test, 0))
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
