"""The findings as one HTML file that needs no network."""

import base64
import importlib.resources
import io
import re
from collections.abc import Sequence
from pathlib import Path

from markdown_it import MarkdownIt
from PIL import Image

from aif_jax.report.claims import text

_COLOURS = 128
_GRADED = "|".join([*text.VERDICTS.values(), "holds", "fails", "unclear"])


def small_png(path: Path) -> bytes:
    """Return a figure with a palette, which makes it a third of the size."""
    with Image.open(path) as image, io.BytesIO() as saved:
        image.convert("RGB").quantize(_COLOURS, Image.Quantize.FASTOCTREE).save(saved, "png")
        return saved.getvalue()


def html(records: Sequence[text.Record], folder: Path) -> str:
    """Return the page, with the figures under `folder` inside it."""

    def embedded(record: text.Record) -> str:
        encoded = base64.b64encode(small_png(folder / record["figure"])).decode()
        return f"data:image/png;base64,{encoded}"

    body = MarkdownIt("js-default").render(text.markdown(records, embedded))
    body = re.sub(r"<h2>(\w+)<", lambda found: f'<h2 id="{found[1].lower()}">{found[1]}<', body)
    body = re.sub(f"<strong>({_GRADED})<", r'<strong data-grade="\1">\1<', body)
    css = (importlib.resources.files("aif_jax.report.claims") / "page.css").read_text("utf-8")
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>The claims of the MPE paper, tested</title>\n"
        f"<style>\n{css}</style>\n{body}</html>\n"
    )
