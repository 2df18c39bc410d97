"""The findings as Markdown, made from the entries of claims.json and nothing else."""

import collections
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

Record = dict[str, Any]

VERDICTS = {
    "supported": "supported",
    "conditional": "conditional",
    "not_supported": "not supported",
}

_READING = """\
The experiments test our reading of Sandved-Smith (2024) as a model, whose tables and thresholds \
we chose. They say what that model does, and nothing about people.

A statement **holds** if its whole 95% interval over agents clears a bound that was set \
beforehand, and **fails** if the whole interval falls short. A claim is **supported** if all its \
statements hold in every setting and under enough of the perturbations. It is **not supported** if \
no central statement holds in any setting, or only one that holds as well with the mechanism cut. \
Otherwise it is **conditional**, and the conditions are listed."""


def markdown(records: Sequence[Record], image: Callable[[Record], str], brief: bool = False) -> str:
    """Return the page. `image` gives a figure's address. `brief` leaves out effects by setting."""
    claims = [record for record in records if not record["config"]["supplement"]]
    counts = collections.Counter(record["verdict"] for record in claims)
    tally = ", ".join(f"{counts[verdict]} {words}" for verdict, words in VERDICTS.items())
    blocks = ["# The claims of the MPE paper, tested"]
    blocks += [f"Of {len(claims)} claim{'s' * (len(claims) != 1)}: {tally}."] if claims else []
    blocks += [*_warnings(records), _summary(records), _READING, *_against(claims)]
    for record in records:
        blocks += _section(record, image, brief)
    run = records[0]["run"]
    blocks.append(
        f"Made by aif-jax {run['aif-jax']} with jax {run['jax']}, on {_plain(run['device'])}."
    )
    return "\n\n".join(blocks) + "\n"


def number(value: float | None) -> str:
    if value is None:
        return "undefined"
    digits = 1 if abs(value) >= 10 else 4 if 0 < abs(value) < 0.01 else 3
    return f"{round(value, digits) + 0:.{digits}f}".replace("-", "−")


def estimate(found: Record) -> str:
    """Return an effect with its interval."""
    low, high = map(number, found["interval"])
    return (
        "undefined" if found["effect"] is None else f"{number(found['effect'])} ({low} to {high})"
    )


def _plain(text: object) -> str:
    """Keep a user's text from being read as markup."""
    marks = r"[\\`*\[\]<>|&~#]|(?<![^\W_])_|_(?![^\W_])|^[-+=]"
    return re.sub(marks, r"\\\g<0>", " ".join(str(text).split()))


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [headings, ["---"] * len(headings), *rows])


def _list(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _link(record: Record) -> str:
    return f"[{_plain(record['id'])}](#{record['id'].lower()})"


def _share(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


def _with_unit(found: Record) -> str:
    return f"{estimate(found)} {_plain(found['unit'])}".strip()


def _needed(test: Record) -> str:
    bounds = [("≥", test["at_least"]), ("≤", test["at_most"])]
    return next((f"{sign} {bound:g}" for sign, bound in bounds if bound is not None), "–")


def _warnings(records: Sequence[Record]) -> Iterator[str]:
    run = records[0]["run"]
    if run["quick"]:
        yield (
            "> A quick run: a quarter of the agents, few perturbations, and no variant with "
            "inferred precisions. Its verdicts can differ from those of a full run."
        )
    if run["changes"]:
        changes = "; ".join(f"{key} = {value}" for key, value in run["changes"].items())
        yield f"> The designs were changed for this run: {_plain(changes)}."


def _summary(records: Sequence[Record]) -> str:
    rows = [
        [
            _link(record) + " (supplement)" * record["config"]["supplement"],
            _plain(record["claim"]),
            f"**{VERDICTS[record['verdict']]}**",
            f"{_plain(record['statement'])}: {_with_unit(record)}"
            + ", by construction" * bool(record["by_construction"]),
            _share(record["share_of_perturbations"]),
        ]
        for record in records
    ]
    headings = [
        "Id",
        "Claim",
        "Verdict",
        "Main effect (95% interval)",
        "Perturbations with all parts",
    ]
    return _table(headings, rows)


def _against(claims: Sequence[Record]) -> list[str]:
    failed = [
        f"{_link(record)}: “{_plain(test['says'])}” fails. The effect is {_with_unit(test)}, where "
        f"{_needed(test)} was needed.{_exceptions(test)}"
        for record in claims
        for test in record["tests"]
        if test["role"] != "aside" and test["outcome"] == "fails"
    ]
    return ["## Results that go against the paper", _list(failed)] if failed else []


def _exceptions(test: Record) -> str:
    held = [label for label, found in test["settings"].items() if found["outcome"] == "holds"]
    return f" It holds with {_plain(' or '.join(held))}." if held else ""


def _section(record: Record, image: Callable[[Record], str], brief: bool) -> Iterator[str]:
    config, tests, control = record["config"], record["tests"], record["control"]
    source = f" ({_plain(record['section'])})" if record["section"] else ""
    yield f"## {_plain(record['id'])}"
    yield f"{_plain(record['claim'])}{source} Verdict: **{VERDICTS[record['verdict']]}**."
    if record["caveats"]:
        yield _list(map(_plain, record["caveats"]))
    yield (
        f"{_plain(config['design'])} Each condition has {config['agents']:,} agents, and "
        f"{config['steps']:,} steps."
    ).strip()
    if record["figure"]:
        yield f"![The figure for {_plain(record['id'])}]({image(record)})"
    headings = ["Statement", "Effect (95% interval)", "Needed", "Result", "Null control"]
    yield _table([*headings, "Other settings", "Perturbations"], map(_row, tests))
    notes = [f"Null control: {_plain(control['cut'])} Its verdict: {VERDICTS[control['verdict']]}."]
    yield _list([*notes, *_notes(record)])
    yield from (_search(name, ends, brief) for name, ends in record["search"].items())
    if not brief and (labels := list(tests[0]["settings"])):
        rows = (
            [_plain(t["says"]), *(_in_setting(t["settings"][s]) for s in labels)] for t in tests
        )
        yield _table(["Effect in each other setting", *map(_plain, labels)], rows)


def _search(condition: str, ends: Record, brief: bool) -> str:
    shown = list(ends.items())[: 1 if brief else None]
    rows = ([_plain(label), *(f"{value:.3g}" for value in end.values())] for label, end in shown)
    return _table([f"End of the search “{_plain(condition)}”", *map(_plain, shown[0][1])], rows)


def _row(test: Record) -> list[str]:
    outcomes = [found["outcome"] for found in test["settings"].values()]
    is_judged = test["outcome"] is not None
    return [
        _plain(test["says"]) + {"central": " (central)", "aside": " (aside)"}.get(test["role"], ""),
        _with_unit(test),
        _needed(test),
        f"**{test['outcome']}**" if is_judged else "–",
        _in_setting(test["control"]),
        f"holds in {outcomes.count('holds')} of {len(outcomes)}" if is_judged and outcomes else "–",
        _share(test["share_of_perturbations"]),
    ]


def _in_setting(found: Record) -> str:
    return ", ".join(filter(None, [number(found["effect"]), found["outcome"]]))


def _notes(record: Record) -> Iterator[str]:
    by_reason = collections.defaultdict(list)
    for test in record["tests"]:
        by_reason[test["by_construction"]].append(f"“{_plain(test['says'])}”")
    for reason, statements in by_reason.items():
        if reason:
            yield f"By construction: {', '.join(statements)}. {_plain(reason)}"
    for amendment in record["config"]["amendments"]:
        yield f"Changed after results were seen: {_plain(amendment)}"
