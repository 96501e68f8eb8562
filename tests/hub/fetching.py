"""What the tests of `sweepmap fetch` share."""

import hashlib

import yaml
from support import ROOT

FAMILIES = {path.stem: yaml.safe_load(path.read_text()) for path in (ROOT / "configs" / "datasets").glob("*.yaml")}


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def listed(result):
    """Each input that is ready, with its number of rows or its kind."""
    return {line.split()[0]: line.split()[1] for line in result.stdout.splitlines()}
