"""razorbn's own JSON, which docs/formats.md describes."""

import json
from pathlib import Path
from typing import Any, Final

import attrs

from razorbn import CPDAG, DAG, Format, Result
from razorbn.errors import DataError, RazorbnError
from razorbn.files import read_bytes
from razorbn.result import Record
from razorbn.settings import structure, unstructure
from razorbn_plugins.formats.json_network import read_regressions

FORMAT: Final = 1


@attrs.frozen
class Json(Format):
    """A result, whole: graphs, score, statistics, and what it takes to replay it."""

    def encode(self, content: Any, path: Path) -> bytes:
        if not isinstance(content, Result):
            raise DataError(
                f"cannot write {path}: JSON holds results, not a {type(content).__name__}"
            )
        score = {
            "name": (content.recipe["score"] or {}).get("use"),
            "value": content.score,
            "bound": content.bound,
            "optimal": content.optimal,
            "scope": content.scope,
        }
        document = {
            "format": FORMAT,
            "kind": "result",
            "variables": content.dag.variables,
            "dag": {"arcs": content.dag.arcs},
            "cpdag": {"arcs": content.cpdag.arcs, "edges": content.cpdag.edges},
            "score": unstructure(score),
            "stats": unstructure(content.stats),
            "notes": content.notes,
            **attrs.asdict(content.record, recurse=False),
        }
        lines = (
            f"  {json.dumps(key)}: {json.dumps(value, allow_nan=False)}"
            for key, value in document.items()
        )
        return ("{\n" + ",\n".join(lines) + "\n}\n").encode()

    def read(self, path: Path) -> Any:
        data = read_bytes(path)
        try:
            document = json.loads(data)
            if "cpds" in document:
                return read_regressions(document)
            if document["format"] != FORMAT:
                raise DataError(
                    f"it has format {document['format']!r}, "
                    f"and this version reads {FORMAT}; upgrade razorbn"
                )
            return _result(document)
        except KeyError as error:
            raise DataError(f"{path} is not a razorbn result: it lacks the key {error}") from None
        except RazorbnError as error:
            raise DataError(f"cannot read {path}: {error}") from None
        except (ValueError, TypeError, RecursionError) as error:
            raise DataError(f"{path} is not a razorbn result: {error}") from None


def _result(document: dict[str, Any]) -> Result:
    variables = structure(tuple[str, ...], document["variables"], "variables")
    cpdag = CPDAG(variables, document["cpdag"]["arcs"], document["cpdag"]["edges"])
    cpdag.to_partial()  # raises for an unknown variable
    record = Record(**{field.name: document[field.name] for field in attrs.fields(Record)})
    score = document["score"]
    return Result(
        dag=DAG(variables, document["dag"]["arcs"]),
        score=structure(float | None, score["value"], "score.value"),
        bound=structure(float | None, score["bound"], "score.bound"),
        optimal=structure(bool, score["optimal"], "score.optimal"),
        scope=score["scope"],
        stats=structure(dict[str, Any], document["stats"], "stats"),
        notes=structure(tuple[str, ...], document["notes"], "notes"),
        table=None,
        make_cpdag=lambda: cpdag,
        make_record=lambda: record,
    )
