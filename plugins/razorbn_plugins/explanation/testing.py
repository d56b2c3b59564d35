"""What a skeleton step's tests and rules said of a pair."""

from typing import Any

from razorbn import Result

_UNTRIED = {
    "unfinished": "time ran out",
    "budget": "the budget of conditioning sets ran out",
    "max-rank": "no larger sets were allowed",
    "few-rows": "the rows are too few for larger sets",
}


class Tests:
    """The evidence of a result's last skeleton step, if it had one."""

    def __init__(self, result: Result) -> None:
        self._step = result.record.details.get("skeleton")
        self._number = result.dag.number
        self._pairs = (
            {frozenset(row[:2]): row[2:] for row in self._step["pairs"]} if self._step else {}
        )

    def on(self, x: str, y: str) -> tuple[str, dict[str, Any]]:
        if not self._step:
            return "", {}
        unlisted: list[Any] = ["separated", [], self._marginal_p(x, y), None]
        verdict, given, p_value, _, *rule = self._pairs.get(frozenset((x, y)), unlisted)
        condition = f"given {', '.join(given)}" if given else "given nothing"
        p_text = "" if p_value is None else f"p = {p_value:.3g}, " if p_value else "p < 1e-300, "
        figures = f"({self._step['test']}, {p_text}level {self._step['alpha']:g})"
        if verdict in ("required", "ruled-out"):
            return "", {}
        if verdict == "separated":
            return f"independent {condition} {figures}", {
                "separating_set": tuple(given),
                "p_value": p_value,
            }
        if verdict == "apart":
            return f"the rule {rule[0]} parted them with no test of their own", {"rule": rule[0]}
        text = f"no set tried made them independent; the nearest was {condition} {figures}"
        if verdict == "resolved":
            text += f"; the rule {rule[0]} then settled the edge"
        elif verdict in _UNTRIED:
            text += f"; then {_UNTRIED[verdict]}"
        return text, {"p_value": p_value, "rule": rule[0] if rule else None}

    def _marginal_p(self, x: str, y: str) -> float | None:
        margins = self._step and self._step["marginal_p"]
        return margins[max(x, y)][self._number(min(x, y))] if margins else None
