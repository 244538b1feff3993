"""Pasted text in any of its forms: a list or rows, a program's printout, or a printed table."""

import contextlib
import re
from itertools import takewhile

from softmax_cli.errors import InputError
from softmax_cli.maths.arithmetic import Array, is_decimal
from softmax_cli.reading import table
from softmax_cli.reading.frames import (
    Frame,
    find_frames,
    framed,
    is_an_index,
    reading_of,
    with_warning,
)
from softmax_cli.reading.long_text import LONG, long_block
from softmax_cli.reading.number import is_number
from softmax_cli.reading.pasted import may_be_thousands, may_have_decimal_commas, read_pasted
from softmax_cli.reading.readings import (
    WITH_DECIMAL_COMMAS,
    Reading,
    as_rows,
    float_type,
    rectangular,
)
from softmax_cli.reading.scanner import LITERAL, outside_brackets, plain
from softmax_cli.reading.table import Row

# PyTorch prints 4 decimals and numpy 8. Fewer were typed, or are exact.
_PRINTED_DECIMALS = 4
_PRINTOUT = re.compile(r"(?<![\w.])(?:tensor|array)\(|tf\.Tensor")
_STAND_IN = "[[1.5, 2]]"
_MODEL_OUTPUT = re.compile(r"""\s*(?:\w+Output\w*\(|\{)(?s:.*?)\blogits['"]?\s*[=:]\s*""")
# MATLAB's "2×3 single matrix", Julia's "3-element Vector{Float64}:" and SymPy's tall brackets.
_DECORATION = re.compile(r"(?m)^ *\d+(?:[×x]\d+|-element) [A-Za-z][\w {}]*:? *$|^⎢ *⎥\n|[⎡⎢⎣⎤⎥⎦]")
# MATLAB's Live Editor: "z = 3×1" above the numbers.
_SIZE = re.compile(r"\A(\s*\w+ =) \d+×\d+(?: [a-z ]*)?(?=\n+ *[-\d])")
_SCALE = re.compile(r"\A(\s*(?:\w+ *=\s*)?)1(?:\.0*)?(e[-+][0-9]+) *\* *\n")
_COLUMNS = re.compile(r"(?m)^ *Columns? (\d{1,9})(?: (?:through|and) (\d{1,9}))?:? *$")
_R_LINE = re.compile(r"(?m)^ *+\[(\d{1,9})\] ++([^][\n]++)(?:\n+|\Z)")
_SERIES_FOOTER = re.compile(r"(?:Name: .*, )?dtype: \w+")
# A lone dash is a value that is missing, and no ruled line.
_NO_CELLS = re.compile(
    r"|```\w*|\[\d+ rows x \d+ columns\]|[-:|+= ]{3,}|(?:[A-Z]\w+: .*, )?dtype: \w+"
)
_INDEX_NAME = re.compile(r"[^\W\d][\w.]*")
_R_POSITION = re.compile(r"\[(?:,(\d+)|(\d+),)\]")


def pasted_readings(
    text: str, matrix: bool, keeps_digits: bool, triangle: bool, *, commented: str, is_saved: bool
) -> list[Reading]:
    """`text` has no comments. `commented` has them, since one may be savetxt's header."""
    text = plain(text)
    array, name, has_colon = None if keeps_digits else _long(text), "", False
    if array is None:
        text = without_decoration(text)
        try:
            value, name, has_colon = read_pasted(text, matrix=matrix, is_working=keeps_digits)
            array = rectangular(value, may_be_triangle=triangle)
        except InputError:
            if "\n" in text.strip() and (readings := printed_table(text)):
                return readings
            raise
    around = text if len(text) < LONG else text[:200] + text[-200:]
    is_bare = not re.search(r"[\[({]", around)
    if is_bare and array.ndim and (array.ndim == 2 or (commented.startswith("# ") and not name)):
        return bare_rows(text, Reading(as_rows(array)), commented, is_saved=is_saved)
    reading = Reading(
        array,
        is_from_pytorch=bool(re.search(r"\btensor\(|\btorch\.", around)),
        print_tolerance=_printed_to(array) if _PRINTOUT.search(around) else 0.0,
        stored_as=float_type(around),
    )
    words = tuple(name.split())
    reading = reading.headed(words) if has_colon else reading._replace(caption=words)
    if array.shape[1:] == (2,) and may_have_decimal_commas(text, len(array)):
        return [reading._replace(may_be_vector=WITH_DECIMAL_COMMAS)]
    return [reading]


def _long(text: str) -> Array | None:
    """A long block, in any wrapping that the grammar takes and that leaves numbers as they are."""
    if len(text) < LONG:
        return None
    start, end = text.find("["), text.rfind("]") + 1
    if start < 0:
        return long_block(text)
    with contextlib.suppress(InputError):
        if read_pasted(text[:start] + _STAND_IN + text[end:], matrix=True).value == [[1.5, 2]]:
            return long_block(text[start:end])
    return None


def _printed_to(array: Array) -> float:
    """Half a unit in the coarsest place that a program rounded to."""
    exponents = [n.as_tuple().exponent for n in array.flat] if is_decimal(array) else []
    rounded = [n for n in exponents if isinstance(n, int) and n <= -_PRINTED_DECIMALS]
    return 0.5 * 10.0 ** max(rounded) if rounded else 0.0


def without_decoration(text: str) -> str:
    text = _DECORATION.sub("", _SIZE.sub(r"\1", _model_output(text)))
    for rewrite in (_scale_factor, _wrapped_columns, _r_positions, _latex_commas):
        text = rewrite(text)
    return text


def _model_output(text: str) -> str:
    """Transformers: SequenceClassifierOutput(loss=None, logits=tensor(…), …)."""
    if "logits" not in text or not (found := _MODEL_OUTPUT.match(text)):
        return text
    rest = text[found.end() :]
    return rest[: len(re.split(r",|[)}]\s*\Z", outside_brackets(rest), maxsplit=1)[0])]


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


def printed_table(text: str) -> list[Reading]:
    """Its readings, or none if the text is not such a table."""
    lines = list(enumerate(text.split("\n"), 1))
    is_series = any(_SERIES_FOOTER.fullmatch(line.strip()) for _, line in lines)
    lines = [(number, line) for number, line in lines if not _NO_CELLS.fullmatch(line.strip())]
    if is_series:
        return [each._replace(stored_as=float_type(text)) for each in _series(lines)]
    is_markdown = all("|" in line for _, line in lines)
    if is_markdown:
        rows = [Row(number, _between_bars(line)) for number, line in lines]
    elif all("\t" in line for _, line in lines):
        rows = [Row(number, [*map(str.strip, line.split("\t"))]) for number, line in lines]
    else:
        rows = _spaced_rows(lines)
    if len({len(row.cells) for row in rows}) != 1:
        return []
    try:
        frames = find_frames(rows[: table.HEAD], "\t" if is_markdown or "\t" in text else " ")
        readings = [framed(frame, rows)._replace(stored_as=float_type(text)) for frame in frames]
    except InputError:
        if is_markdown:
            raise
        return []
    # A line above the header would be passed over unread.
    return readings if frames[-1].first_line in [row.line for row in rows[:2]] else []


def bare_rows(text: str, reading: Reading, commented: str, *, is_saved: bool) -> list[Reading]:
    """Rows of numbers with no brackets. One a line, they may have a header or an index.

    Outside a saved file a comment makes no names. It only gives the order of those that are known.
    """
    head = table.head_of(table.lines_of(text))
    last = next((line for line in reversed(head) if line.strip()), "")
    delimiter = "\t" if "\t" in last else "," if "," in last else None
    rows = [
        Row(number, [*map(str.strip, line.split(delimiter))])
        for number, line in enumerate(head, 1)
        if line.strip()
    ]
    are_even = all(len(row.cells) == reading.array.shape[1] for row in rows)
    is_table = bool(rows) and are_even and ";" not in text
    if not is_table or not all(is_number(row.cells[0]) for row in rows):
        return with_warning([reading], text)
    readings = []
    headed = table.under_comment(rows, table.head_of(table.lines_of(commented)))
    comment = () if is_saved or headed is rows else tuple(headed[0].cells)
    for frame in find_frames(headed if is_saved else rows, delimiter or " "):
        body = reading.array[sum(row.line < frame.first_line for row in rows) :]
        names = () if frame.name_column is None else tuple(f"{n:g}" for n in body[:, 0])
        array = body if len(frame.columns) == frame.width else body[:, frame.columns]
        readings.append(reading_of(frame, array, names)._replace(caption=comment))
    return with_warning(readings, text)


def _between_bars(line: str) -> list[str]:
    cells = line.strip().removeprefix("|").removesuffix("|").split("|")
    return [cell.strip().strip("*`$") for cell in cells]


def _series(lines: list[tuple[int, str]]) -> list[Reading]:
    """Whatever stands before a line's last number is its name."""
    rows = [Row(number, line.strip().rsplit(maxsplit=1)) for number, line in lines]
    # The index may have a name, on a line of its own.
    rows = rows[1:] if rows and _names_the_index(rows[0]) else rows
    if not rows or not all(is_number(row.at(1)) and row.at(0)[-1] != "=" for row in rows):
        return []
    return [framed(Frame(rows[0].line, [1], 2, [], ".", name_column=0), rows)]


def _names_the_index(row: Row) -> bool:
    return bool(_INDEX_NAME.fullmatch(" ".join(row.cells))) and not is_number(row.at(0))


def _spaced_rows(lines: list[tuple[int, str]]) -> list[Row]:
    """Cells with spaces between them. A header has no cell above the rows' names."""
    blocks: list[list[Row]] = []
    indents = [len(line) - len(line.lstrip()) for _, line in lines]
    for (number, line), indent in zip(lines, indents, strict=True):
        cells = _spaced_cells(line)
        if not blocks or (len(blocks[-1]) > 1 and indent > 1 and min(indents) < indents[0] - 1):
            heads = _R_POSITION.sub(_from_zero, line).rstrip(" \\").split()
            is_header = indent or not any(map(is_number, heads))
            blocks.append([Row(number, heads if is_header else cells)])
        else:
            blocks[-1].append(Row(number, cells))
    is_indented = bool(indents) and indents[0] > min(indents)
    return _side_by_side([_with_its_corner(block, is_indented=is_indented) for block in blocks])


def _with_its_corner(block: list[Row], *, is_indented: bool) -> list[Row]:
    """A first line with one cell too few is a header only if more than its length says so."""
    header, *body = block
    body = body[1:] if body[1:] and _names_the_index(body[0]) else body
    if not body or len(header.cells) != len(body[0].cells) - 1:
        return block
    is_numbering = header.cells == [str(n) for n in range(len(header.cells))]
    has_names = is_numbering or not any(map(is_number, header.cells))
    are_rows_named = not is_number(body[0].at(0)) or is_an_index(body)
    if is_indented or (has_names and are_rows_named):
        return [header._replace(cells=["", *header.cells]), *body]
    return block


def _from_zero(position: re.Match[str]) -> str:
    """R's [,1] is a position, where a name that counts from 1 would become a label."""
    return f"position{int(position[1] or position[2]) - 1}"


def _spaced_cells(line: str) -> list[str]:
    """The words before the first number are one name, as in "golden retriever"."""
    words = _R_POSITION.sub(_from_zero, line).split()
    name = list(takewhile(_may_be_in_a_name, words[:-1]))
    return [" ".join(name), *words[len(name) :]] if name else words


def _may_be_in_a_name(word: str) -> bool:
    """The dash of "cat - 2" may be a sign, and "2," is a number in a list."""
    return word not in ("-", "=") and not is_number(word.strip(",;[]"))


def _side_by_side(blocks: list[list[Row]]) -> list[Row]:
    """A wide table is printed as several blocks, each with the rows' names again."""
    names = [[row.at(0) for row in block] for block in blocks]
    if not blocks or any(each != names[0] for each in names):
        return []
    return [
        Row(first.line, first.cells + [cell for row in others for cell in row.cells[1:]])
        for first, *others in zip(*blocks, strict=True)
    ]
