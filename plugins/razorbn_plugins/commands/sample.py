"""`razorbn sample`."""

from pathlib import Path

import click

from razorbn.errors import DataError


@click.command()
@click.argument("network")
@click.option("-n", "--rows", type=int, default=1000, show_default=True, help="How many rows.")
@click.option("--seed", type=int, default=0, show_default=True)
@click.option(
    "-o",
    "output",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write here, not to standard output.",
)
def sample(network: str, rows: int, seed: int, output: Path | None) -> None:
    """Draw rows from a network file, as CSV."""
    from razorbn import Network, files, load
    from razorbn.data.export import csv_bytes

    if output:
        if files.suffix_of(output) not in ("csv", "tsv"):
            raise DataError(
                f"cannot write {output}: a sample's name ends in .csv or .tsv, with or without .gz"
            )
        files.check_writable(output)
    model = load(network)
    if not isinstance(model, Network):
        raise DataError(f"{network} holds a graph without probabilities; sampling needs a network")
    separator = "\t" if output and files.suffix_of(output) == "tsv" else ","
    data = csv_bytes(model.sample(rows, seed=seed), separator)
    if output:
        files.write_bytes(output, data)
    else:
        click.echo(data, nl=False)
