"""What programs print around their numbers, taken off so that the grammar sees only those."""

import re

from softmax_cli.errors import InputError
from softmax_cli.reading.text.literal import LITERAL
from softmax_cli.reading.text.scanner import outside_brackets
from softmax_cli.reading.text.separators import may_be_thousands

_MODEL_OUTPUT = re.compile(r"""\s*(?:\w+Output\w*\(|\{)(?s:.*?)\blogits['"]?\s*[=:]\s*""")
# MATLAB's "2×3 single matrix", Julia's "3-element Vector{Float64}:" and SymPy's tall brackets.
_DECORATION = re.compile(r"(?m)^ *\d+(?:[×x]\d+|-element) [A-Za-z][\w {}]*:? *$|^⎢ *⎥\n|[⎡⎢⎣⎤⎥⎦]")
# MATLAB's Live Editor: "z = 3×1" above the numbers.
_SIZE = re.compile(r"\A(\s*\w+ =) \d+×\d+(?: [a-z ]*)?(?=\n+ *[-\d])")
_SCALE = re.compile(r"\A(\s*(?:\w+ *=\s*)?)1(?:\.0*)?(e[-+][0-9]+) *\* *\n")
_COLUMNS = re.compile(r"(?m)^ *Columns? (\d{1,9})(?: (?:through|and) (\d{1,9}))?:? *$")
_R_LINE = re.compile(r"(?m)^ *+\[(\d{1,9})\] ++([^][\n]++)(?:\n+|\Z)")


def without_decoration(text: str) -> str:
    for take_off in _TAKEN_OFF:
        text = take_off(text)
    return text


def _model_output(text: str) -> str:
    """Transformers: SequenceClassifierOutput(loss=None, logits=tensor(…), …)."""
    if "logits" not in text or not (found := _MODEL_OUTPUT.match(text)):
        return text
    rest = text[found.end() :]
    return rest[: len(re.split(r",|[)}]\s*\Z", outside_brackets(rest), maxsplit=1)[0])]


def _decoration(text: str) -> str:
    return _DECORATION.sub("", _SIZE.sub(r"\1", text))


def _scale_factor(text: str) -> str:
    """MATLAB and Octave: 1.0e+03 * above the numbers. As an exponent it keeps their precision."""
    if not (found := _SCALE.match(text)):
        return text
    lines = text[found.end() :].split("\n")
    return found[1] + "\n".join(
        line if _COLUMNS.match(line) else LITERAL.sub(rf"\g<0>{found[2]}", line) for line in lines
    )


def _wrapped_columns(text: str) -> str:
    """MATLAB and Octave: blocks headed "Columns 1 through 3"."""
    opening, *parts = _COLUMNS.split(text)
    if not parts:
        return text
    blocks: list[list[list[str]]] = []
    width = 0
    for first, last, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        rows = [line.split() for line in body.split("\n") if line.strip()]
        is_next = int(first) == width + 1 and len(rows) == len((blocks or [rows])[0])
        if not is_next or {len(row) for row in rows} != {int(last or first) - width}:
            raise InputError(
                f"the block from column {first} does not fit. Paste the whole printout."
            )
        blocks.append(rows)
        width = int(last or first)
    joined = (" ".join(cell for row in rows for cell in row) for rows in zip(*blocks, strict=True))
    return f"{opening}[{';'.join(joined)}]"


def _r_positions(text: str) -> str:
    """R: each line of a vector opens with its first entry's position, as in [1]."""
    lines = _R_LINE.findall(text) if _R_LINE.match(text.lstrip("\n")) else []
    if not lines or _R_LINE.sub("", text).strip():
        return text
    numbers: list[str] = []
    for position, line in lines:
        if int(position) != len(numbers) + 1:
            raise InputError(f"the line [{position}] does not follow on. Paste the whole printout.")
        numbers += line.split()
    return " ".join(numbers)


def _latex_commas(text: str) -> str:
    """LaTeX's 0{,}3 is a decimal comma, unless it may mark thousands as in 1{,}000."""
    numbers = [number.replace("{,}", ",") for number in re.findall(r"(?<!\d)\d++\{,\}\d+", text)]
    if numbers and (may_be_thousands(numbers) or re.search(r"\d\.\d", text)):
        raise InputError(
            f"the comma in {numbers[0]} can be read two ways. Write decimals with a point."
        )
    return text.replace("{,}", ".")


_TAKEN_OFF = (
    _model_output,
    _decoration,
    _scale_factor,
    _wrapped_columns,
    _r_positions,
    _latex_commas,
)
