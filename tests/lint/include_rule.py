"""Checks the includes of `src` against the table of folders in docs/architecture.md."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

Rules = dict[str, set[str]]


def read_rules(page: str) -> Rules:
    """Gives each folder of the table the folders that it may include, directly or through others."""
    table = page.split("| Folder of `src` |", 1)[1].split("\n\n", 1)[0]
    rules: Rules = {}
    for row in table.splitlines()[2:]:
        _, folders, _, included, _ = row.split("|")
        allowed: set[str] = set()
        for other in re.findall(r"`([^`]+)`", included):
            # A row may name only the rows above it, so the table cannot hold a circle.
            if other not in rules:
                raise ValueError(f"the row of{folders}names `{other}`, which is not above it")
            allowed |= rules[other]
        for folder in re.findall(r"`([^`]+)`", folders):
            rules[folder] = allowed | {folder}
    return rules


def folder_of(path: str, rules: Rules) -> str | None:
    return next((folder for folder in rules if path.startswith(folder + "/")), None)


def faults_in(sources: Path, rules: Rules) -> Iterator[str]:
    for file in sorted(sources.rglob("*.[ch]pp")):
        name = file.relative_to(sources).as_posix()
        folder = folder_of(name, rules)
        if folder is None:
            yield f"src/{name} is in no folder of the table"
            continue
        for header in re.findall(r'^\s*#\s*include "([^"]+)"', file.read_text(), re.MULTILINE):
            if folder_of(header, rules) not in rules[folder]:
                yield f"src/{name} includes {header}, which `{folder}` may not"


def main() -> int:
    root = Path(__file__).resolve().parents[2]
    faults = list(faults_in(root / "src", read_rules((root / "docs/architecture.md").read_text())))
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
