"""The manual's examples work as written, its reference is current, and no link is broken."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import attrs
import pytest
import yaml

import razorbn
import reference
from support import run

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def blocks(page):
    return re.findall(r"^```(sh|python|yaml)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def run_lines(code):
    for line in code.splitlines():
        if line.startswith("razorbn "):
            done = run(*shlex.split(line, comments=True)[1:])
            assert done.exit_code == 0, f"{line}\n{done.output}"
        else:
            subprocess.run(line, shell=True, check=True)


def learn_with(plain):
    """A block of YAML is knowledge, or a recipe or part of one."""
    if plain.keys() <= attrs.fields_dict(razorbn.Knowledge).keys():
        razorbn.learn("examples/survey.csv", "hc", knowledge=plain)
    else:
        razorbn.learn(
            "examples/survey.csv", plain if "steps" in plain else {"extends": "hc", **plain}
        )


@pytest.mark.parametrize("page", [*filter(blocks, PAGES)], ids=lambda page: page.stem)
def test_examples_run(page, tmp_path, monkeypatch, scratch_registries):
    """A page's blocks run in order. One that starts with a file's name is saved as that file."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for language, code in blocks(page):
        if file := re.match(r"# (\S+\.\w+)\n", code):
            Path(file[1]).write_text(code, "utf-8")
        elif language == "python":
            exec(code, names)
        elif language == "yaml":
            learn_with(yaml.safe_load(code))
        else:
            run_lines(code)


def test_the_reference_is_current():
    assert reference.PAGE.read_text("utf-8") == reference.text(), "run: python tests/reference.py"


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for target, anchor in re.findall(
            r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
        ):
            path = page.parent / target if target else page
            if not path.exists() or (anchor and anchor not in anchors(path)):
                broken.append(f"{page.name}: {target}#{anchor}")
    assert broken == []
