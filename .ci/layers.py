"""Checks that each folder of the core includes only those below it, and that the generic ones name no family."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from bellmix import _core

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ROOT / "cpp/src"
GENERIC = "em", "search", "fit"


def layers() -> list[str]:
    """Lowest first. The table in docs/architecture.md is the one list, so that it stays true."""
    return re.findall(r"^\| `cpp/src/(\w+)` \|", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)[::-1]


def family_names() -> re.Pattern[str]:
    """A family's name in quotes, or its class or descriptor anywhere."""
    kinds = {family[key] for family in _core.FAMILIES.values() for key in ("sequence_kind", "table_kind")} - {""}
    descriptors = re.findall(r"&(k\w+)", (SOURCES / "families/registry.cpp").read_text())
    return re.compile(rf"""["']({"|".join(_core.FAMILIES)})["']|\b({"|".join([*kinds, *descriptors])})\b""")


def faults() -> Iterator[str]:
    order, named = layers(), family_names()
    for path in sorted(SOURCES.rglob("*.?pp")):
        folder = path.relative_to(SOURCES).parts[0]
        if folder not in order:
            yield f"{path}: docs/architecture.md does not list its folder"
            continue
        for number, line in enumerate(path.read_text().splitlines(), 1):
            place = f"{path.relative_to(ROOT)}:{number}"
            if match := re.match(r'#include "([^/"]*)(.*)"', line):
                if match[1] not in ["bellmix", *order[: order.index(folder) + 1]]:
                    yield f"{place}: {folder} may not include {match[1]}{match[2]}"
                if folder in GENERIC and match[1] == "families" and (folder, match[2]) != ("fit", "/registry.hpp"):
                    yield f"{place}: {folder} knows families only by their descriptors"
            elif folder in GENERIC and (match := named.search(line)):
                yield f"{place}: {folder} names the family {match[0]}"
    for path in sorted((ROOT / "cpp/include").rglob("*.hpp")):
        for header in re.findall(r'#include ["<](\w+/.*)[">]', path.read_text()):
            if not header.startswith("bellmix/"):
                yield f"{path.relative_to(ROOT)}: a public header may not include {header}"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
