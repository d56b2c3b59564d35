"""The core names no algorithm and imports no plugin; plugins use only what the core offers."""

import ast
from pathlib import Path

import razorbn
import razorbn_plugins
from razorbn import registry

# Names that an option or a default stands for. Whichever plugin has the name does the work.
ROLES = {"auto", "default", "bootstrap", "impute"}


def nodes(package):
    for path in Path(package.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            yield path.name, node


def imports(package):
    for file, node in nodes(package):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                yield file, f"{getattr(node, 'module', '')}.{alias.name}".strip(".").split(".")


def test_the_core_imports_no_plugin():
    roots = {path[0] for _, path in imports(razorbn)}
    assert "numba" in roots
    assert roots.isdisjoint({"razorbn_plugins", "razorbn_specs"})


def test_the_core_names_no_algorithm():
    kinds = [kind for kind in registry.registries() if kind is not razorbn.formats]
    names = {name for kind in (*kinds, registry.recipes) for name in kind.names()}
    names -= ROLES
    assert "tabu" in names
    texts = [(file, node.value) for file, node in nodes(razorbn) if isinstance(node, ast.Constant)]
    assert [(file, text) for file, text in texts if text in names] == []


def test_plugins_import_nothing_private_from_the_core():
    used = [(file, path) for file, path in imports(razorbn_plugins) if path[0] == "razorbn"]
    assert used
    assert [each for each in used if any(part.startswith("_") for part in each[1])] == []
