"""Say why tests kept or removed an edge, and what directed it, from a result's details."""

from collections.abc import Mapping, Sequence
from typing import Any

_VERDICTS = {
    "separated": "{test} finds them independent {evidence}.",
    "apart": "The rule {rule} removed the edge. The weakest test was {evidence}.",
    "ruled-out": "The knowledge or an earlier step rules the edge out. The weakest test was "
    "{evidence}.",
    "required": "The knowledge requires the edge. The weakest test was {evidence}.",
    "kept": "No set of neighbours separates them. The weakest test was {evidence}.",
    "resolved": "The rule {rule} left no set that could separate them. The weakest test was "
    "{evidence}.",
    "budget": "No separating set was found within the budget. The weakest test was {evidence}.",
    "max-rank": "No set within max_rank separates them. The weakest test was {evidence}.",
    "no-power": "No set separates them, and larger ones leave the test without power. The weakest "
    "test was {evidence}.",
    "unfinished": "The run was cut short before it had judged them. The weakest test was "
    "{evidence}.",
}
_DIRECTIONS = {
    "knowledge": "The knowledge sets the direction {0} -> {1}.",
    "collider": "The data set the direction, by the collider {0} -> {1} <- {2}.",
    "meek": "The direction {0} -> {1} follows from others: the reverse would make a cycle or a "
    "collider that the data deny.",
}


def explain(details: Mapping[str, Any], x: str, y: str) -> list[str]:
    """Give sentences on a pair of variables; none if the recipe had no skeleton step."""
    if "skeleton" not in details:
        return []
    x, y = sorted((x, y))
    skeleton = details["skeleton"]
    row = next((row[2:] for row in skeleton["pairs"] if row[:2] == [x, y]), None)
    verdict, given, p, _, *rule = row or _marginal(skeleton, x, y)
    evidence = f"given {', '.join(given) or 'nothing'}"
    if p is not None:
        evidence += f" (p {'< 1e-300' if p < 1e-300 else f'= {p:.3g}'}, alpha {skeleton['alpha']})"
    test = f"The test {skeleton['test']}"
    sentences = [_VERDICTS[verdict].format(test=test, evidence=evidence, rule="".join(rule))]
    if "orientation" in details:
        sentences += _direction(details["orientation"], {x, y})
    return sentences


def _marginal(skeleton: Mapping[str, Any], x: str, y: str) -> Sequence[Any]:
    margins = skeleton["marginal_p"]
    p = margins[y][sorted(margins).index(x)] if margins else None
    untested = p is None and (margins or not skeleton["marginals_finished"])
    return "unfinished" if untested else "separated", [], p, None


def _direction(orientation: Mapping[str, Any], pair: set[str]) -> list[str]:
    sentences = [
        _DIRECTIONS[reason].format(parent, child, *third)
        for parent, child, reason, *third in orientation["arcs"]
        if {parent, child} == pair
    ]
    if sorted(pair) in orientation["open"]:
        sentences.append("Neither the data nor the knowledge settles the direction.")
    if sorted(pair) in orientation["left_out"]:
        sentences.append("The edge was left out: no direction fits the other arcs and the limits.")
    for key, text in (("conflicts", "was set aside in a conflict"), ("unsure", "is uncertain")):
        sentences += [
            f"The collider {a} -> {middle} <- {b} {text}."
            for a, middle, b in orientation[key]
            if pair in ({a, middle}, {b, middle})
        ]
    return sentences
