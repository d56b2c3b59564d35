"""The Bayesian Interchange Format, version 0.15 (Cozman 1998), as bnlearn and pgmpy write it."""

import functools
import math
from pathlib import Path
from typing import Any

import attrs
import lark
import numpy as np

from razorbn import DAG, Format, Network
from razorbn.compiled import Floats2
from razorbn.errors import DataError, GraphError, unknown
from razorbn.files import read_text
from razorbn.limits import MAX_FAMILY_CELLS, MAX_STATES

# A list of numbers is one token, which makes large files several times quicker to parse.
_GRAMMAR = r"""
start: (_network | variable | probability)*
_network: "network" _TITLE? "{" _PROPERTY* "}"
variable: "variable" NAME "{" _PROPERTY* _type _PROPERTY* "}"
_type: "type" "discrete" "[" SIZE "]" "{" names "}" ";"
probability: "probability" "(" NAME "|"? names ")" "{" (row | table | default | _PROPERTY)* "}"
row: "(" names ")" NUMBERS ";"
table: "table" NUMBERS ";"
default: "default" NUMBERS ";"
names: (NAME ","?)*

NAME: /"[^"]*"|[^\s,;(){}|"]+/
_TITLE: /[^\s{][^{]*/
SIZE: /\d{1,9}/
NUMBERS: /[-+.\d][-+.\deE,\s]*/
_PROPERTY.2: /property\s[^;]*;/
COMMENT.3: /\/\/[^\n]*/ | /\/\*(.|\n)*?\*\//
%ignore COMMENT
%ignore /\s+/
"""

_SUM_TOLERANCE = 0.011  # tables typed with two decimals


class _Plain(lark.Transformer):  # type: ignore[type-arg]
    def names(self, tokens: list[str]) -> list[str]:
        return [token.strip('"') for token in tokens]


@functools.cache
def _parser() -> lark.Lark:
    return lark.Lark(_GRAMMAR, parser="lalr", transformer=_Plain())


@attrs.frozen
class Bif(Format):
    """A discrete network in BIF."""

    def read(self, path: Path) -> Network:
        try:
            return _network(_parser().parse(read_text(path)).children)
        except lark.UnexpectedInput as error:
            raise DataError(
                f"{path}, line {error.line}: this is not valid BIF, or it is cut short"
            ) from None
        except GraphError as error:
            raise DataError(f"{path}: {error}") from None


def _network(blocks: list[Any]) -> Network:
    states: dict[str, tuple[str, ...]] = {}
    families: dict[str, list[Any]] = {}
    for block in blocks:
        name, *rest = block.children
        name = name.strip('"')
        if name in (states if block.data == "variable" else families):
            raise GraphError(f"{name!r} has two {block.data} blocks")
        if block.data == "probability":
            families[name] = rest
            continue
        size, states[name] = int(rest[0]), tuple(rest[1])
        if not 0 < size == len(states[name]) == len(set(states[name])) <= MAX_STATES:
            raise GraphError(
                f"{name!r} must list {size} different states, from 1 to {MAX_STATES:,}"
            )
    if not states:
        raise GraphError("it declares no variable")
    if odd := sorted(states.keys() ^ families.keys()):
        raise GraphError(f"{odd[0]!r} needs both a variable block and a probability block")
    dag = DAG(
        states, [(parent, child) for child, (parents, *_) in families.items() for parent in parents]
    )
    tables = [_table(name, families[name][0], families[name][1:], states) for name in dag.variables]
    return Network(dag, tuple(states[name] for name in dag.variables), tuple(tables))


def _table(
    name: str, parents: list[str], entries: list[Any], states: dict[str, tuple[str, ...]]
) -> Floats2:
    """Gather a variable's entries, by their labels, and put its parents in name order."""
    shape, arity = [len(states[parent]) for parent in parents], len(states[name])
    if len(set(parents)) < len(parents):
        raise GraphError(f"{name!r} has the same parent twice")
    if math.prod(shape) * arity > MAX_FAMILY_CELLS or len(parents) >= 64:
        raise GraphError(
            f"{name!r} has {len(parents)} parents; "
            f"its table passes the limit of {MAX_FAMILY_CELLS:,} cells"
        )
    table = np.full((*shape, arity), np.nan)
    for entry in sorted(entries, key=lambda entry: entry.data != "default"):
        *labels, text = entry.children
        try:
            numbers = np.array(text.replace(",", " ").split(), np.float64)
        except ValueError:
            raise GraphError(f"line {text.line}: {name!r} has a malformed number") from None
        expected = table.size if entry.data == "table" else arity
        if len(numbers) != expected or (labels and len(labels[0]) != len(parents)):
            raise GraphError(
                f"line {text.line}: {name!r} needs {expected} numbers for {len(parents)} parents"
            )
        if entry.data == "table":  # the child's state changes slowest
            table[...] = np.moveaxis(numbers.reshape(arity, *shape), 0, -1)
        else:
            cell = zip(parents, labels[0], strict=True) if labels else ()
            table[tuple(_code(states[parent], parent, label) for parent, label in cell)] = numbers
    axes = sorted(range(len(parents)), key=parents.__getitem__)
    table = table.transpose(*axes, len(parents)).reshape(-1, arity)
    sums = table.sum(axis=1, keepdims=True)
    if not (np.all(abs(sums - 1) <= _SUM_TOLERANCE) and np.all(table >= 0)):
        raise GraphError(
            f"{name!r} has a row that is absent, or is not probabilities that add up to 1"
        )
    return np.ascontiguousarray(table / sums)


def _code(states: tuple[str, ...], variable: str, label: str) -> int:
    if label not in states:
        raise GraphError(f"{variable}: {unknown('state', label, states)}")
    return states.index(label)
