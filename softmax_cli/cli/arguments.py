"""A command line as people type it, put into the form that typer takes."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from softmax_cli.errors import InputError, did_you_mean
from softmax_cli.networks.needs import needs_a_target
from softmax_cli.reading import files
from softmax_cli.reading.problem.keys import KEYS, SYNONYMS
from softmax_cli.reading.problem.recipes import RECIPES, how_to_write
from softmax_cli.text import folded, quoted

_STARTS_AS_A_NUMBER = re.compile(r"(?i)[-+−]?(\.?\d|inf\b|e\^|√|(ln|exp|sqrt|tanh)[ (]*-?\.?\d)")
_PASTED = re.compile(r"[\[({=:\s]")
_FILE_NAME = re.compile(r"\.[A-Za-z]\w{0,11}\Z|\A[A-Za-z]:[\\/]")
# Words that people try for a flag that is no key. They get a suggestion, as a key's do.
_SYNONYMS = {
    "--gradients": "backward backprop backprop_steps",
    "--brief": "quiet short summary",
    "--output": "save",
    "--target or --labels": "label",
    **{f"--format {name}": name for name in ("html", "latex", "markdown")},
    "--answer": "guess mine",
    "--mask causal": "causal",
    "-o page.html, to print from a browser": "pdf",
}
# Unknown flags are reported together, as many as keep the error short.
_MOST_UNKNOWN = 4


class Option(NamedTuple):
    # As the help has it.
    flag: str
    # What the help calls its value, as in NUMBERS. A switch has none.
    value: str
    help: str
    may_repeat: bool
    is_offered: bool = True
    takes_a_list: bool = False
    may_be_several: Callable[[str], bool] = lambda numbers: False


class Grammar(NamedTuple):
    """What a command makes of words with no flag, and what it says to flags that it lacks."""

    # Numbers straight after the command.
    takes_logits: bool = False
    # Numbers after the problem, and a word such as loss=0.4 anywhere.
    takes_answers: bool = False
    # Those of its own flags whose value is a list.
    lists: Collection[str] = ()
    # For a flag that other commands have, what to do in this one.
    in_place_of: Mapping[str, str] = {}


class CommandLine(NamedTuple):
    """`options` have each flag in its usual spelling, and `words` are the rest in order."""

    options: list[str]
    words: list[str]


def is_a_flag(word: str) -> bool:
    return word.startswith("-") and word != "-" and not _STARTS_AS_A_NUMBER.match(word)


def is_a_file(word: str) -> bool:
    """Or is meant as one: a mistyped name is never taken for numbers."""
    return word == files.STANDARD_INPUT or files.exists(word) or bool(_FILE_NAME.search(word))


def is_numbers(word: str) -> bool:
    looks_pasted = _PASTED.search(word) and re.search(r"\d", word)
    return bool(_STARTS_AS_A_NUMBER.match(word) or looks_pasted) and not is_a_file(word)


def sorted_out(
    typed: Sequence[str], options: Mapping[str, Option], command: str, grammar: Grammar
) -> CommandLine:
    """`options` are by `spelling_of` each of their flags."""
    line, given, rest = CommandLine([], []), set[Option](), list(typed)
    line.words.extend(_words_from(rest))
    while rest:
        word = rest.pop(0)
        if word == "--":
            line.words.extend(rest)
            break
        flag, value = _with_its_value(word)
        option = options.get(spelling_of(flag))
        if option is None:
            later = [_with_its_value(each)[0] for each in rest if is_a_flag(each)]
            unknown = [each for each in [flag, *later] if spelling_of(each) not in options]
            lines = [
                _no_such_option(each, options, command, grammar) for each in unknown[:_MOST_UNKNOWN]
            ]
            raise InputError("\n".join(lines))
        if option.value and option in given and not option.may_repeat:
            raise InputError(f"{option.flag} is given twice. Keep one.")
        given.add(option)
        if option.value and value is None:
            if not rest:
                raise InputError(f"{flag} needs a value after it. {option.value}: {option.help}")
            value = rest.pop(0)
        line.options.append(option.flag if value is None else f"{option.flag}={value}")
        following = list(_words_from(rest))
        if following and not _may_stand_anywhere(following[0], grammar):
            raise _stray(following, option, value, command, grammar)
        line.words.extend(following)
    return line


def spelling_of(flag: str) -> str:
    """A long flag matches in any case, and with _ for -."""
    return "--" + folded(flag) if flag.startswith("--") else flag


def _words_from(rest: list[str]) -> Iterator[str]:
    """Takes them off the front, up to the next flag."""
    while rest and not is_a_flag(rest[0]):
        yield rest.pop(0)


def _with_its_value(word: str) -> tuple[str, str | None]:
    """As in --digits=4 or -T2."""
    if joined := re.fullmatch(r"(?s)(--[^=]+)=(.*)|(-[A-Za-z])=?([\d.].*)", word):
        return joined[1] or joined[3], joined[4] or joined[2]
    return word, None


def _may_stand_anywhere(word: str, grammar: Grammar) -> bool:
    return is_a_file(word) or (grammar.takes_answers and "=" in word)


def _no_such_option(
    flag: str, options: Mapping[str, Option], command: str, grammar: Grammar
) -> str:
    offered = {option.flag for option in options.values() if option.is_offered}
    synonyms = {word: KEYS[key].flags[-1] for word, key in SYNONYMS.items()}
    synonyms |= {word: meant for meant, words in _SYNONYMS.items() for word in words.split()}
    synonyms |= {spelling: option.flag for spelling, option in options.items()}
    flags = offered | {spelling for spelling, option in options.items() if option.is_offered}
    usable = {word: meant for word, meant in synonyms.items() if meant.split()[0] in flags}
    hint = did_you_mean(flag, sorted(offered), usable) or f" See softmax-cli {command} --help."
    if folded(flag) not in map(folded, usable) and (stage := _stage_meant_by(flag)):
        hint = _how_to_get(stage, options) or hint
    if folded(flag) in RECIPES and "--let" in offered:
        hint = f" {how_to_write(folded(flag))}"
    if flag in grammar.in_place_of:
        hint = f" {grammar.in_place_of[flag]}"
    return f"No such option: {flag}.{hint}"


def _stage_meant_by(flag: str) -> str | None:
    from softmax_cli.reading.answers.parts import network_spellings, stage_named

    return stage_named(flag.lstrip("-"), network_spellings("classifier"))


def _how_to_get(stage: str, options: Mapping[str, Option]) -> str:
    """As for --loss, which names a stage and no option."""
    if "--answer" in options:
        return f" To have it marked, write --answer {stage}=…"
    target = " It needs the true class, as in --target 0." if needs_a_target(stage) else ""
    return (
        f" To have it worked, write --ask {stage}.{target}" if options["--ask"].is_offered else ""
    )


def _stray(
    words: list[str], option: Option, value: str | None, command: str, grammar: Grammar
) -> InputError:
    """They are never taken for logits, since they may be more of the flag's own."""
    flag, text, fixes = option.flag, " ".join(words), []
    if value is not None and " " not in value:
        in_quotes = f'{flag} "{value} {text}"'
        if option.takes_a_list:
            return InputError(f"put a flag's list in quotes, as in {in_quotes}.")
        if not is_numbers(words[0]) or option.may_be_several(f"{value} {text}"):
            fixes.append(f"If it belongs to {flag}, use quotes: {in_quotes}.")
    if not is_numbers(words[0]):
        fixes.append("There is no such file.")
    elif grammar.takes_logits:
        fixes.append(f"Logits go straight after {command}.")
    if is_numbers(words[0]) and grammar.takes_answers:
        fixes.append(f'To have it marked, write --answer "{text}".')
    return InputError(" ".join([f"{quoted(text)} stands after {flag}.", *fixes]))


def file_and_numbers(words: Sequence[str]) -> tuple[str | None, list[str]]:
    """The first word is the problem, unless it is only the first of several numbers."""
    is_one_of_several = len(words) > 1 and is_numbers(words[0]) and not _is_whole(words[0])
    return (None, list(words)) if is_one_of_several or not words else (words[0], list(words[1:]))


def _is_whole(text: str) -> bool:
    """Unlike "2" or the "[2," of a list that the shell has split."""
    is_closed = sum(map(text.count, "([{")) == sum(map(text.count, ")]}"))
    has_several = bool(re.search(r"[^\s,;][\s,;]+[^\s,;]", text))
    return is_closed and has_several and not is_one_formula(text)


def is_one_formula(word: str) -> bool:
    """As "ln 2" and "e + 1" are, though they have spaces."""
    if " " not in word or "," in word:
        return False
    from softmax_cli.reading.text.formula import is_number

    return is_number(word)
