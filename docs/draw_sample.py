"""Redraw the README's picture from the real command: python docs/draw_sample.py"""

import io
import os
import subprocess
import sys
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

DOCS = Path(__file__).parent
COLUMNS = 58
# rich's own template fetches a font from the web.
TEMPLATE = """<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg">
<style>
.{unique_id}-matrix {{ font: {char_height}px Menlo, Consolas, "DejaVu Sans Mono", monospace }}
.{unique_id}-title {{ font: bold 18px sans-serif }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})" class="{unique_id}-matrix">{matrix}</g>
</svg>
"""


def picture():
    """The output in two columns, so that it fits a screen."""
    arguments = ["explain", "samples/sample.json"]
    terminal = os.environ | {"COLUMNS": str(COLUMNS), "FORCE_COLOR": "1", "TERM": "xterm"}
    terminal.pop("NO_COLOR", None)
    output = subprocess.check_output(
        [sys.executable, "-m", "softmax_cli", *arguments], cwd=DOCS.parent, env=terminal
    ).decode()
    middle = output.rindex("\n\n", 0, output.index("3. Max shift"))
    columns = Table.grid(padding=(0, 4))
    columns.add_row(Text.from_ansi(output[:middle]), Text.from_ansi(output[middle:].strip("\n")))
    console = Console(file=io.StringIO(), record=True, width=2 * COLUMNS + 4)
    console.print(columns)
    title = " ".join(["softmax-cli", *arguments])
    return console.export_svg(title=title, code_format=TEMPLATE, unique_id="t")


if __name__ == "__main__":
    (DOCS / "sample.svg").write_text(picture(), "utf-8")
