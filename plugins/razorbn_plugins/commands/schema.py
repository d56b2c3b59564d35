"""`razorbn schema`."""

import json
from pathlib import Path

import click


@click.command()
@click.argument(
    "document", type=click.Choice(["recipe", "experiment", "knowledge"]), default="recipe"
)
@click.option("-o", "output", type=click.Path(path_type=Path), metavar="FILE", help="Save it.")
def schema(document: str, output: Path | None) -> None:
    """Print a JSON Schema, with which an editor completes and checks YAML files.

    It covers the components that are installed now.
    """
    from razorbn.files import write_bytes
    from razorbn.knowledge import Knowledge
    from razorbn.recipe import Recipe
    from razorbn_plugins.experiments.design import Experiment
    from razorbn_plugins.schema import json_schema

    classes = {"recipe": Recipe, "experiment": Experiment, "knowledge": Knowledge}
    text = json.dumps(json_schema(classes[document]), indent=1) + "\n"
    if output:
        write_bytes(output, text.encode())
    else:
        click.echo(text, nl=False)
