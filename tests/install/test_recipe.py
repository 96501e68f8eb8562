"""The conda recipe says again what environment.yml and CMakeLists.txt say, so it must say the same."""

import re
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[2]
RECIPE = yaml.safe_load((ROOT / "packaging" / "recipe.yaml").read_text())


def test_the_recipe_has_the_environments_libraries_at_its_versions():
    product = (ROOT / "environment.yml").read_text().split("# The product")[1].split("# Tests")[0]
    expected = [line.replace(".*=", "=").split("=") for line in yaml.safe_load(product)]
    assert [line.replace(".*", "", 1).split() for line in RECIPE["requirements"]["host"]] == expected


def test_the_recipe_has_the_projects_version():
    (version,) = re.findall(r"project\(sweepmap VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
    assert RECIPE["package"]["version"] == version
