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
Otherwise it is **conditional**, and the conditions are listed.

The other settings change one thing each: the world's volatility (`world_gamma_B`), the true \
sharpness of inner signals (`signal_gamma_A2`), the wish to meditate (`gamma_C2`), or whether \
level 1 infers its own precisions (`mpe_inferred`). A perturbation moves all our tables and \
thresholds at once, at random."""

_OUTRIGHT = "In the reference setting:"
_ELSEWHERE = "In other settings only:"
_ASIDES = "Asides, which have no say in a verdict and are not all the paper's own:"
_BUILT_IN = "† It follows, wholly or in part, from how the model is built."


def markdown(records: Sequence[Record], image: Callable[[Record], str], brief: bool = False) -> str:
    """Return the page. `image` gives a figure's address. `brief` leaves out effects by setting."""
    claims = [record for record in records if not record["config"]["supplement"]]
    blocks = ["# The claims of the MPE paper, tested", *[_tally(claims)] * bool(claims)]
    blocks += [*_warnings(records), _summary(records)]
    blocks += [_BUILT_IN] * any(record["by_construction"] for record in records)
    blocks += [_READING, *_against(claims)]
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


def _tally(claims: Sequence[Record]) -> str:
    counts = collections.Counter(record["verdict"] for record in claims)
    tally = ", ".join(f"{counts[verdict]} {words}" for verdict, words in VERDICTS.items())
    broken = sum(
        record["verdict"] == "conditional" and any(map(_fails_everywhere, _deciding(record)))
        for record in claims
    )
    warning = f" In {broken} of the conditional ones, some part fails in every setting."
    return f"Verdicts: {tally}.{warning * bool(broken)}"


def _deciding(record: Record) -> list[Record]:
    return [test for test in record["tests"] if test["role"] != "aside"]


def _fails_everywhere(test: Record) -> bool:
    return all(found["outcome"] == "fails" for found in [test, *test["settings"].values()])


def _summary(records: Sequence[Record]) -> str:
    headings = ["Id", "Claim", "Verdict", "Main statement, with its effect (95% interval)"]
    return _table([*headings, "Parts that hold", "Perturbations where all do"], map(_line, records))


def _line(record: Record) -> list[str]:
    outcomes = [test["outcome"] for test in _deciding(record)]
    main = next(test for test in record["tests"] if test["role"] == "central")
    result = {"holds": "", "fails": " (fails)", "unclear": " (unclear)"}[main["outcome"]]
    return [
        _link(record) + " (supplement)" * record["config"]["supplement"],
        _plain(record["claim"]),
        f"**{VERDICTS[record['verdict']]}**",
        f"{_plain(main['says'])}{result}: {_with_unit(main)}"
        + " †" * bool(main["by_construction"]),
        f"{outcomes.count('holds')} of {len(outcomes)}",
        _share(record["share_of_perturbations"]),
    ]


def _against(claims: Sequence[Record]) -> Iterator[str]:
    groups = collections.defaultdict(list)
    for record in claims:
        for test in record["tests"]:
            named = f"{_link(record)}: “{_plain(test['says'])}”"
            is_aside = test["role"] == "aside"
            if test["outcome"] == "fails":
                groups[_ASIDES if is_aside else _OUTRIGHT].append(f"{named} {_failure(test)}")
            elif not is_aside and (failed := _settings(test, "fails")):
                groups[_ELSEWHERE].append(f"{named} fails with {failed}.")
    if groups:
        yield "## Results that go against the paper"
    for title in (_OUTRIGHT, _ELSEWHERE, _ASIDES):
        yield from [title, _list(groups[title])] if title in groups else []


def _failure(test: Record) -> str:
    held = _settings(test, "holds")
    exception = f" It holds with {held}." if held else ""
    return f"fails: {_with_unit(test)}, where {_needed(test)} was needed.{exception}"


def _settings(test: Record, outcome: str) -> str:
    labels = [label for label, found in test["settings"].items() if found["outcome"] == outcome]
    return _plain(" or ".join(labels))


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
