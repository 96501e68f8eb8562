import gzip

from support import ROOT
from support.jobs import toy_generator


def contents(path):
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def test_the_toy_files_are_what_the_generator_writes(tmp_path):
    toy_generator().write(tmp_path)
    written = {path.relative_to(tmp_path): contents(path) for path in tmp_path.glob("*/toy/*")}
    configs = ROOT / "configs"
    kept = [path for path in configs.glob("*/toy/*") if path.name != "config.json"]
    assert written == {path.relative_to(configs): contents(path) for path in kept}
