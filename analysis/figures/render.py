"""usage: render.py BUNDLE [SPEC.vl.json...]   Writes Vega's JavaScript, and each spec as SVG, PDF and PNG beside it."""

import sys
from pathlib import Path

import vl_convert


def write(path: str, content: bytes) -> None:
    Path(f"{path}.part").write_bytes(content)
    Path(f"{path}.part").replace(path)


def main(bundle: str, *specs: str) -> None:
    write(bundle, vl_convert.javascript_bundle().encode())
    for spec in specs:
        stem = spec.removesuffix(".vl.json")
        svg = vl_convert.vegalite_to_svg(Path(spec).read_text(encoding="utf-8"), allowed_base_urls=[])
        write(f"{stem}.svg", svg.encode())
        write(f"{stem}.pdf", vl_convert.svg_to_pdf(svg))
        write(f"{stem}.png", vl_convert.svg_to_png(svg, scale=2))


if __name__ == "__main__":
    main(*sys.argv[1:])
