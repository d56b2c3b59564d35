"""`razorbn learn`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from razorbn.errors import DataError, RecipeError


def parse_changes(assignments: tuple[str, ...]) -> dict[str, Any]:
    """Read `--set KEY=VALUE` options; each value is YAML."""
    from razorbn.plain_yaml import parse_yaml

    changes = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise RecipeError(f"--set takes KEY=VALUE, not {assignment!r}")
        changes[key.strip()] = parse_yaml(value, f"--set {key}", RecipeError)
    return changes


def _trace(event: str, details: Mapping[str, Any]) -> None:
    from razorbn.summary import printable

    lines = []
    if event == "step":
        lines = [f"step {details['name']}"]
    elif event == "move":
        lines = ["{number:>5}. {text}  {gain:+.6f}  score {score:.4f}".format_map(details)]
        lines += [f"         or {text}  {gain:+.6f}" for text, gain in details["runners_up"]]
    for line in lines:
        click.echo(printable(line), err=True)


@click.command()
@click.argument("table", type=click.Path(path_type=Path))
@click.option(
    "--recipe",
    default="auto",
    metavar="NAME|FILE",
    help="See `razorbn recipes`.",
    show_default=True,
)
@click.option("--score", metavar="NAME", help="In place of the recipe's score.")
@click.option("--test", metavar="NAME", help="In place of the recipe's independence test.")
@click.option("--max-parents", type=int, metavar="K", help="Most parents for any variable.")
@click.option("--knowledge", metavar="FILE", help="Required and forbidden arcs, tiers and limits.")
@click.option("--drop", multiple=True, metavar="COLUMN", help="Leave a column out.")
@click.option("--discrete", multiple=True, metavar="COLUMN", help="Read a column as categories.")
@click.option(
    "--set", "changes", multiple=True, metavar="KEY=VALUE", help="Change a recipe's setting."
)
@click.option("--seed", type=int, help="For steps that use chance.  [default: 0]")
@click.option("--threads", type=int, help="At most this many.  [default: all cores]")
@click.option("--time-limit", type=float, metavar="SECONDS", help="Then return the best so far.")
@click.option("--trace", is_flag=True, help="Show each move, its score change and its runners-up.")
@click.option(
    "-o",
    "outputs",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Save, in the format of the extension.",
)
@click.option("--json", "as_json", is_flag=True, help="Print what `-o x.json` saves.")
def learn(
    table: Path,
    recipe: str,
    drop: tuple[str, ...],
    discrete: tuple[str, ...],
    changes: tuple[str, ...],
    trace: bool,
    outputs: tuple[Path, ...],
    as_json: bool,
    **options: Any,
) -> None:
    """Learn a network from TABLE, a CSV file."""
    from razorbn import files, learning, storage

    for output in outputs:
        storage.format_of(output)
        files.check_writable(output)
        if output.exists() and table.exists() and output.samefile(table):
            raise DataError(f"cannot write {output}: it is the table")
    columns = {"columns.drop": drop, "columns.discrete": discrete}
    settings = {key: names for key, names in columns.items() if names} | parse_changes(changes)
    result = learning.learn(
        table, recipe, settings=settings, observer=_trace if trace else None, **options
    )
    for output in outputs:
        result.save(output)
    if as_json:
        printed = Path("standard output.json")
        click.echo(storage.format_of(printed).encode(result, printed), nl=False)
    else:
        click.echo(str(result))
