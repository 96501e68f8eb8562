"""The conda recipe says again what environment.yml and CMakeLists.txt say, so it must say the same."""

import re

import yaml
from support import ROOT

RECIPE = yaml.safe_load((ROOT / "packaging" / "recipe.yaml").read_text())


def pins(start, end):
    lines = yaml.safe_load((ROOT / "environment.yml").read_text().split(start)[1].split(end)[0])
    return [line.replace(".*=", "=").split("=") for line in lines]


def requirements(kind):
    return [line.replace(".*", "", 1).split() for line in RECIPE["requirements"][kind]]


def test_the_recipe_has_the_environments_libraries_at_its_versions():
    product = pins("# The product", "# Tests")
    assert requirements("host") == product
    # Arrow and Parquet are released together.
    assert all([name.replace("libarrow", "libparquet"), *pin] in product for name, *pin in requirements("run"))


def test_the_recipe_builds_with_the_environments_tools():
    tools = pins("# Building", "# The product")
    assert all([name.removesuffix("_linux-64"), *pin] in tools for name, *pin in requirements("build"))


def test_the_recipe_and_the_citation_have_the_projects_version():
    (version,) = re.findall(r"project\(sweepmap VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
    assert RECIPE["package"]["version"] == version == yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"]
