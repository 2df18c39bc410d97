"""Make docs/findings.md and its figures from a full run of the claims.

Usage: aif-jax claims --out FOLDER && python scripts/findings_page.py FOLDER
"""

import sys
from pathlib import Path

from aif_jax.report.claims import page, text, writing

DOCS = Path(__file__).parents[1] / "docs"
ORIGIN = (
    "`scripts/findings_page.py` makes this page from the output of `aif-jax claims`, whose own "
    "report also has each effect in each setting. [claims.md](claims.md) gives the method, and "
    "what to keep in mind when reading these results."
)

folder = Path(sys.argv[1])
records = writing.read(folder)
if not records or records[0]["run"]["quick"] or records[0]["run"]["changes"]:
    sys.exit(f"{folder} does not hold a full, unchanged run.")


def copied(record: text.Record) -> str:
    address = f"images/claims/{record['id']}.png"
    (DOCS / address).parent.mkdir(parents=True, exist_ok=True)
    (DOCS / address).write_bytes(page.small_png(folder / record["figure"]))
    return address


title, rest = text.markdown(records, copied, brief=True).split("\n\n", 1)
(DOCS / "findings.md").write_text(f"{title}\n\n{ORIGIN}\n\n{rest}", "utf-8")
