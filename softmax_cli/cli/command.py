"""A typer command that also has the problem's flags, gives fixes in its errors, and groups help."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from inspect import cleandoc
from itertools import islice, pairwise
from typing import Annotated, Any, NamedTuple

import typer
from typer.core import TyperCommand, TyperOption

from softmax_cli.cli.words import FLAG_OF, FLAGS, flags_from, is_a_file, is_a_flag, is_numbers
from softmax_cli.errors import InputError, did_you_mean
from softmax_cli.networks.needs import needs_a_target
from softmax_cli.reading.fields import RECIPES, how_to_write
from softmax_cli.reading.keys import GROUPS, KEYS, PROBLEM, QUESTION, SYNONYMS, Key
from softmax_cli.text import folded, quoted

OWN, CLASS, OUTPUT = "Options", "A homework and a class", "Output"
_ORDER = tuple(dict.fromkeys([OWN, PROBLEM, OUTPUT, QUESTION, CLASS, *GROUPS]))
_REPEATED = ("ask", "let", "temperature")
# Words that people try for a flag that is no key. They get a suggestion, as a key's do.
_SYNONYMS = {
    "--gradients": "backward backprop backprop_steps",
    "--brief": "quiet short summary",
    "--output": "save",
    "--target or --labels": "label",
    **{f"--format {name}": name for name in ("html", "latex", "markdown")},
    "--answer": "guess mine",
    "--mask causal": "causal",
    "--divide-by 1": "no_scale no_scaling unscaled",
    "-o page.html, to print from a browser": "pdf",
}
# Unknown flags are reported together, as many as keep the error short.
_MOST_UNKNOWN = 4


def for_a_class(flags: str, value: str, text: str) -> Any:
    return typer.Option(*flags.split(), metavar=value, help=text, rich_help_panel=CLASS)


# A file, and any bare numbers.
Positional = Annotated[list[str] | None, typer.Argument()]
QuestionNumber = Annotated[
    int | None, for_a_class("--question", "N", "One question of a homework, from 1.")
]
ForStudent = Annotated[str | None, for_a_class("--for", "ID", "Use this student's own numbers.")]


class Help(NamedTuple):
    """The command's docstring has the rest: its examples, what it does, and then any detail."""

    # What follows the command's name.
    usage: str
    # The flags that -h lists, in order.
    commonest: str
    # The groups of the problem's flags that --help lists, and keys that it leaves out.
    groups: Collection[str] = tuple(GROUPS)
    unlisted: Collection[str] = ()
    # For a flag that other commands have, what to do in this one.
    in_place_of: Mapping[str, str] = {}


class Command(TyperCommand):
    """Its function finds the problem's flags together, as the context's `obj`."""

    def __init__(self, layout: Help, **settings: Any) -> None:
        super().__init__(**settings)
        self.layout = layout
        self.params += [
            _option(key, title, is_hidden=key.name in layout.unlisted)
            for title, group in FLAGS.items()
            for key in group
        ]
        self.options: list[Any] = [each for each in self.params if isinstance(each, TyperOption)]

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if asked := {"-h", "--help"}.intersection(args[: [*args, "--"].index("--")]):
            formatter = ctx.make_formatter()
            self._write_help(formatter, is_short="--help" not in asked)
            print(formatter.getvalue(), end="")
            raise typer.Exit
        args = [*map(_for_the_parser, ["", *args], args)]
        try:
            *_, given = self.make_parser(ctx).parse_args(list(args))
        except typer.TyperException:
            self._refuse_unknown_flags(args)
            if (last := self._spellings.get(spelling_of(args[-1]))) and not last.is_flag:
                fault = f"{args[-1]} needs a value after it. {last.metavar}: {last.help}"
                raise InputError(fault) from None
            raise
        for option in self.options:
            if given.count(option) > 1 and not (option.is_flag or option.multiple):
                raise InputError(f"{_flag_of(option)} is given twice. Keep one.")
        self._refuse_words_after_a_flag(args)
        rest = super().parse_args(ctx, args)
        ctx.obj = flags_from({key: ctx.params.pop(key) for key in FLAG_OF})
        return rest

    def _refuse_words_after_a_flag(self, args: list[str]) -> None:
        """They are never taken for logits, since they may be more of the flag's own value."""
        starts = [n for n, word in enumerate(args) if is_a_flag(word)]
        for start, end in pairwise([*starts, len(args)]):
            flag, *following = args[start:end]
            option = self._spellings.get(spelling_of(flag))
            strays = following[1:] if option and not option.is_flag else following
            word, text, together = "".join(strays[:1]), " ".join(strays), " ".join(following)
            is_an_answer = self.name == "check" and "=" in word
            if not word or flag == "--" or is_a_file(word) or is_an_answer:
                continue
            key = KEYS.get(option.name) if option else None
            is_a_list = (
                key.kind == "array" or key.may_be_several(together) if key else flag == "--answer"
            )
            fixes = [f"Logits go straight after {self.name}."] if is_numbers(word) else []
            if fixes and self.name == "check":
                fixes.append(f'To have it marked, write --answer "{text}".')
            if strays != following and (is_a_list or not fixes):
                fixes.insert(0, f'If it belongs to {flag}, use quotes: {flag} "{together}".')
            raise InputError(f"{quoted(text)} stands after {flag}.", *fixes)

    @cached_property
    def _spellings(self) -> dict[str, Any]:
        return {spelling_of(flag): option for option in self.options for flag in option.opts}

    def _refuse_unknown_flags(self, args: list[str]) -> None:
        flags = (re.sub(r"(?s)=.*|(?<=^-\w)[\d.].*", "", word) for word in args if is_a_flag(word))
        if unknown := [flag for flag in flags if spelling_of(flag) not in self._spellings]:
            lines = (f"No such option: {flag}.{self._fix_for(flag)}" for flag in unknown)
            raise InputError("\n".join(islice(lines, _MOST_UNKNOWN)))

    def _fix_for(self, flag: str) -> str:
        from softmax_cli.reading.parts import network_spellings, stage_named

        offered = {each: _flag_of(it) for each, it in self._spellings.items() if not it.hidden}
        synonyms = {word: KEYS[key].flags[-1] for word, key in SYNONYMS.items()}
        synonyms |= {word: meant for meant, words in _SYNONYMS.items() for word in words.split()}
        usable = {
            w: meant for w, meant in synonyms.items() if spelling_of(meant.split()[0]) in offered
        }
        usable |= offered
        stage = stage_named(flag.lstrip("-"), network_spellings("classifier"))
        if flag in self.layout.in_place_of:
            return f" {self.layout.in_place_of[flag]}"
        if folded(flag) in RECIPES and "--let" in offered:
            return f" {how_to_write(folded(flag))}"
        if stage and "--ask" in offered and folded(flag) not in map(folded, usable):
            if "--answer" in offered:
                return f" To have it marked, write --answer {stage}=…"
            target = " It needs the true class, as in --target 0." if needs_a_target(stage) else ""
            return f" To have it worked, write --ask {stage}.{target}"
        hint = did_you_mean(flag, sorted(offered.values()), usable)
        return hint or f" See softmax-cli {self.name} --help."

    def _write_help(self, formatter: Any, *, is_short: bool) -> None:
        """typer has groups only in its rich help, which is slow to load and full of boxes."""
        layout, paragraphs = self.layout, cleandoc(self.help or "").split("\n\n")
        formatter.write_usage(f"softmax-cli {self.name}", layout.usage)
        formatter.write_paragraph()
        with formatter.indentation():
            formatter.write_text("\n\n".join(paragraphs[:2] if is_short else paragraphs))
        if is_short:
            flags = map(spelling_of, layout.commonest.split())
            _write_group(formatter, OWN, map(self._spellings.__getitem__, flags))
            formatter.write(f"\nsoftmax-cli {self.name} --help has the rest.\n")
            return
        for title in (each for each in _ORDER if each in layout.groups or each not in GROUPS):
            group = (each for each in self.options if (each.rich_help_panel or OWN) == title)
            _write_group(formatter, title, group)
        if set(layout.groups) != set(GROUPS):
            formatter.write("\nFor the problem's other flags, see softmax-cli explain --help.\n")


def spelling_of(flag: str) -> str:
    """A flag matches in any case, and with _ for -."""
    return flag[:2] + folded(flag[2:]) if flag.startswith("--") else flag.lower()


def _option(key: Key, title: str, *, is_hidden: bool) -> TyperOption:
    spellings = {f"--{folded(each)}" for each in (key.name, *key.spellings)}
    value = "".join(key.usage.split()[len(key.flags) :])
    return TyperOption(
        param_decls=[key.name, *key.flags, *spellings - {*map(spelling_of, key.flags)}],
        type=int if key.name == "sample" else None,
        is_flag=not value,
        multiple=key.name in _REPEATED,
        metavar=value,
        help=key.help,
        hidden=is_hidden,
        rich_help_panel=title,
    )


def _flag_of(option: Any) -> str:
    return str(next(flag for flag in option.opts if flag.startswith("--")))


def _for_the_parser(before: str, word: str) -> str:
    """It would take a bare -1.5 for a flag, and the = of -o=page.md for part of the name."""
    if is_a_flag(word):
        return re.sub(r"\A(-\w)=", r"\1", word)
    return word if is_a_flag(before) else re.sub(r"\A-(?=.)", "−", word)


def _write_group(formatter: Any, title: str, options: Iterable[Any]) -> None:
    def usage(option: Any) -> str:
        flags = option.opts[: option.opts.index(_flag_of(option)) + 1]
        return f"{', '.join(flags)} {option.metavar or ''}".strip()

    if rows := [(usage(each), each.help) for each in options if not each.hidden]:
        with formatter.section(title):
            formatter.write_dl(rows)
