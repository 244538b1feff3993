"""What a student writes around an answer: working, remarks, a sentence, class names, a unit."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from softmax_cli.errors import InputError
from softmax_cli.reading.named_values import named_values
from softmax_cli.reading.scanner import FILLERS, LITERAL, SHORT_FILLERS, outside_brackets
from softmax_cli.text import quoted

SIGN = r"~=|(?<![!<>])=|[≈≃≅]|\\approx\b"
UNIT = r"(?i:(?:in )?(nat|bit)s?(?![a-z]))"
# These go on with the arithmetic, as in -1 log p = 0.4.
_FUNCTION = r"(?i:\\?(?:ln|log|exp|sqrt|tanh|softmax|e|times|cdot|frac)(?![a-z]))"
# Matched against the text with the insides of brackets blanked out.
_NAME_WORD = rf"(?!{_FUNCTION}|\\approx)(?:\\?[^\W\d]|∂)(?:[\w'∂]|/[d∂]|\(_*\)|\[_*\]|\{{_*\}})*+"
_NAME_WORDS = rf"{_NAME_WORD}(?:[\s,:]++{_NAME_WORD}){{0,9}}+"
# From a number, through any unit and then only words, to the next sign.
_END = re.compile(
    rf"(?:(?<![\w.])(?:{LITERAL.pattern}) ?%?|[\])}}])(?: *+{UNIT})?+[\s,;.:]++"
    rf"(?=(?P<name>{_NAME_WORDS})\s*+(?:{SIGN}))"
)
_A_VALUE = re.compile(rf"[\d.]|{SIGN}|\A\s*+[\[({{]")
_NAME = re.compile(rf"\s*+({_NAME_WORDS})\s*+(?:{SIGN})")
_LAST_BRACKET = re.compile(r"(?<=\S) ++\(_++\)(?=[ .]*+\Z)")
_NUMBER = rf" *+{LITERAL.pattern} ?%? *+"
_NAMED_NUMBER = re.compile(rf"(?:{SIGN}){_NUMBER}(?:{UNIT})?\Z")
_IN_A_UNIT = re.compile(rf"(?:{SIGN}|or)?{_NUMBER}{UNIT}")
_UNIT = re.compile(r"(?i)(?<! ) *+\(?(?:in )?(?<![a-z])(nat|bit)s?(?![a-z])\)?")
_ON_THE_DECIMALS = re.compile(
    r"(?i)(?<![ ,])[ ,]*+\(?(?:\b(?:(?:rounded|correct) )?to |(?<=[ (]))[0-9]{1,2} ?"
    r"(?:d\.? ?p\b\.?|s\.? ?f\b\.?|decimals?(?: places?)?"
    r"|sig(?:nificant|\.)? (?:figs?\b\.?|figures|digits))\)?"
)
# Bold type, a box, or LaTeX's text, around what is meant.
_DRESSING = re.compile(
    r"(?<![\w)])\*\*([^*\n]+)\*\*(?![\w(])|\\boxed\{(.*)\}|\\(?:text|mathrm)\{( ?[A-Za-z ]{2,})\}"
)
_WORD = re.compile(r"(?<![\w\\])[^\W\d_]+(?:['’-][^\W\d_]+)*(?![\w(\[{^])(?:\.(?= )|,(?= ))?")
# Working and captions are passed over unread, but never one that turns the answer round.
_DENIAL = re.compile(r"(?i)\b(not|never|minus|isn.t|wrong)\b")
# Nor a caption that changes its sign or its size. The negative log is just the loss.
_CHANGES_WHAT_FOLLOWS = re.compile(
    r"(?i)\b(neg(?:ative|ated)?(?![ -](?:natural|log|ln))|opposite|inverse|reciprocal|complement"
    r"|half|twice|doubled?|squared|percent(?:age)?s?|thousand\w*|except|than|below"
    r"|at (?:least|most))\b[^\d:=]{0,60}+[:=]"
)
_LIST_MARK = re.compile(r"(?m)^ *\(?([0-9]{1,3})[.)] +(?=\S)")
_TWICE = re.compile(r"(?<![\d.])(-?[\d.]*\d)( ?%)? *+\((?:or |= *+|≈ *+)?(-?[\d.]*\d)( ?%)?\)")
_AND = re.compile(r"(?i)(?:,|(?<! )) ++and +")
_EQUALS = re.compile(SIGN)
_FULL_STOP = re.compile(r"(?<![.…])\.\s*\Z")
# A point, three numbers in a row, or tabs, where a comma may mark thousands.
_NO_DECIMAL_COMMAS = re.compile(r"\.\d|\d,\d+,\d|\t")
# What may stand between a class's name and a number.
_JOINS = re.compile(
    r"\A(?:[\s,;/|:≈→>=]|- |and\b)++|(?<![\s,;/|:≈→=])(?<!\band)(?:[\s,;/|:≈→=]|\band)++\Z"
)


class Statement(NamedTuple):
    """One chain, and the last word before its first sign, if only words stand there."""

    text: str
    name: str


def statements(text: str) -> list[Statement]:
    """In "0.417 where y = 0" there are two, and in "7.4 divided by 11.2 = 0.66" only one."""
    outline = outside_brackets(text)
    # A bracket before the first value, as in "P(cat) is = 0.7", belongs to a name.
    first_value = _A_VALUE.search(outline)
    found = _END.finditer(outline, first_value.start()) if first_value else ()
    ends = [end.start("name") for end in found]
    pieces = (text[start:end].strip(" \n,;") for start, end in pairwise([0, *ends, len(text)]))
    return [Statement(piece, _name_of(piece)) for piece in pieces]


def _name_of(text: str) -> str:
    if not (found := _NAME.match(outside_brackets(text))):
        return ""
    last_word = re.split(r"[\s,:]+", found[1])[-1]
    return text[found.end(1) - len(last_word) : found.end(1)]


class Bracket(NamedTuple):
    """One that ends an answer, and the text before it."""

    before: str
    inside: str

    @property
    def name(self) -> str:
        """That of (sum = 1)."""
        return _name_of(self.inside) if _NAMED_NUMBER.search(self.inside) else ""

    @property
    def unit(self) -> str:
        """That of (2.044 bits)."""
        found = _IN_A_UNIT.fullmatch(self.inside)
        return f"{found[1].lower()}s" if found else ""

    @property
    def is_a_share(self) -> bool:
        """As (0.659) and (66%) are. A whole number may be a second guess at a class."""
        return bool(re.fullmatch(_NUMBER, self.inside)) and not self.inside.isdecimal()


def last_bracket(text: str) -> Bracket | None:
    found = _LAST_BRACKET.search(outside_brackets(text))
    if not found:
        return None
    return Bracket(text[: found.start()], text[found.start() : found.end()].strip()[1:-1].strip())


def unit_in(text: str) -> str:
    """The last one named, since any before it belongs to the working."""
    units = _UNIT.findall(text)
    return f"{units[-1].lower()}s" if units else ""


def refuse_denial(text: str, labels: Iterable[str]) -> None:
    """A label's own words, as in "not spam", deny nothing."""
    if not _denial_in(text):
        return
    for label in sorted(filter(_may_deny, labels), key=len, reverse=True):
        text = re.sub(rf"(?i)(?<!\w){re.escape(label.strip())}(?!\w)", "label", text)
    if word := _denial_in(text):
        raise InputError(f"{quoted(word)} may change the meaning. Give only the answer.")


def _denial_in(text: str) -> str:
    found = _DENIAL.search(text) or _CHANGES_WHAT_FOLLOWS.search(text)
    return found[1] if found else ""


def _may_deny(label: str) -> bool:
    return bool(_denial_in(f"{label}:"))


def without_words(text: str) -> str:
    """Less its dressing, its unit, a note on the decimals, and filler words."""
    text = _ON_THE_DECIMALS.sub(" ", _UNIT.sub(" ", _DRESSING.sub(r"\1\2\3", text)))
    is_sentence = any(word.lower().rstrip(".,") in FILLERS for word in _WORD.findall(text))
    fillers = FILLERS | SHORT_FILLERS if is_sentence else FILLERS
    text = _WORD.sub(lambda word: "" if word[0].lower().rstrip(".,") in fillers else word[0], text)
    text = _TWICE.sub(_once, re.sub(r"\( *\)", "", text))
    # The comma of ",357" may be a decimal one, and so is no mere punctuation.
    text = re.sub(r"\A(?:[ :]|,(?!\d))+", "", _FULL_STOP.sub("", text.strip()))
    return text.rstrip(" ,:").removeprefix("~ ")


def meanings(text: str) -> Iterator[str]:
    """What the text may mean, if not what it says as it stands. The shape wanted picks one."""
    is_one_chain = len(statements(text)) == 1
    plain = without_words(_LIST_MARK.sub(r"\1: ", text) if "\n" in text.strip() else text)
    plain = _AND.sub(", " if ", " in _AND.sub("", plain) else " ", plain)
    spellings = [plain] if _NO_DECIMAL_COMMAS.search(plain) else [plain, _with_points(plain)]
    results = (result for each in spellings for result in _less_working(each, is_one_chain))
    yield from (result for result in dict.fromkeys(results) if result != text)


def split_at_names(
    text: str, names: Sequence[str], index_of: Callable[[str], int]
) -> tuple[list[int], list[str]]:
    """The classes that the text names, and what stands before, between and after them."""
    words = sorted((name.strip() for name in names if re.search(r"[^\W\d]", name)), key=len)
    name = "|".join([r"class[ :#_]*[0-9]+(?![.,]?[0-9])", *map(re.escape, reversed(words))])
    mention = rf"""(?<!\w)(?:(?:p|pr|prob)[_(\[{{]+(?:y *= *)?)?['"]?({name})(?!\w)['"]?"""
    first, *others = re.split(mention, _DRESSING.sub(r"\1\2\3", text), flags=re.I)
    classes, pieces = list[int](), [_trimmed(first)]
    for index, piece in zip(map(index_of, others[::2]), others[1::2], strict=True):
        # "Class 0 (cat)" names one class twice.
        if classes[-1:] == [index] and not pieces[-1]:
            pieces.pop()
        else:
            classes.append(index)
        pieces.append(_trimmed(piece))
    return classes, pieces


def _trimmed(piece: str) -> str:
    """Less words, and the halves of any brackets that stood around a name."""
    piece = _JOINS.sub(
        "", re.sub(r"\A[\])}\s]++|(?<![\[({\s])[\[({\s]++\Z", "", without_words(piece))
    )
    if piece.count(")") > piece.count("("):
        piece = _JOINS.sub("", piece.removesuffix(")"))
    return "" if re.fullmatch(r"[^\W\de]|\.", piece) else piece


def _once(twice: re.Match[str]) -> str:
    """0.318 (31.8%) is one number, if the two agree."""
    first, percent, second, other_percent = twice.groups("")
    if bool(percent) == bool(other_percent) or first.count(".") > 1 or second.count(".") > 1:
        return twice[0]
    a, b = (
        Decimal(n).scaleb(-2 if sign else 0)
        for n, sign in [(first, percent), (second, other_percent)]
    )
    half_a_digit = max(Decimal("0.5").scaleb(int(n.as_tuple().exponent)) for n in (a, b))
    return first + percent if abs(a - b) <= half_a_digit else twice[0]


def _with_points(text: str) -> str:
    return re.sub(r"(?<=\d),(?=\d)", ".", text)


def _less_working(text: str, is_one_chain: bool) -> Iterator[str]:
    """Each entry may have working of its own, as in "1/1.8 = 0.56, 0.8/1.8 = 0.44", or all one."""
    if pairs := named_values(text):
        yield "\n".join(f'"{name}": {_result(value)}' for name, value in pairs)
    if pairs or not is_one_chain:
        return
    pieces, start = [], 0
    for separator in re.finditer(r"[,;\n]|\Z", outside_brackets(text)):
        pieces += [_result(text[start : separator.start()]), separator[0]]
        start = separator.end()
    yield "".join(pieces)
    yield _result(text)


def _result(text: str) -> str:
    signs = list(_EQUALS.finditer(outside_brackets(text)))
    return text[signs[-1].end() :] if signs else text
