"""A typer command that takes its line through `arguments`, and writes its own help."""

from typing import Any

import typer
from typer.core import TyperCommand

from softmax_cli.cli.arguments import Grammar, Option, sorted_out, spelling_of
from softmax_cli.cli.help import Help, write_help
from softmax_cli.reading.problem.keys import KEYS

_KEY_OF = {key.flags[-1]: key for key in KEYS.values() if key.flags}


class Command(TyperCommand):
    def __init__(self, own_help: Help, grammar: Grammar, **settings: Any) -> None:
        super().__init__(**settings)
        self.own_help, self.grammar = own_help, grammar

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if asked := {"-h", "--help"}.intersection(args[: [*args, "--"].index("--")]):
            formatter = ctx.make_formatter()
            write_help(self, self.own_help, formatter, is_short="--help" not in asked)
            print(formatter.getvalue(), end="")
            raise typer.Exit
        options, words = sorted_out(args, self._options(), self.name or "", self.grammar)
        return super().parse_args(ctx, [*options, "--", *words])

    def _options(self) -> dict[str, Option]:
        options: dict[str, Option] = {}
        parameters: list[Any] = self.params
        for each in (each for each in parameters if each.param_type_name == "option"):
            flag = next(flag for flag in each.opts if flag.startswith("--"))
            value = "" if each.is_flag else each.metavar
            option = Option(flag, value, each.help, each.multiple, is_offered=not each.hidden)
            spellings = list(each.opts)
            if key := _KEY_OF.get(flag):
                spellings += [f"--{spelling}" for spelling in (key.name, *key.spellings)]
                option = option._replace(
                    takes_a_list=key.is_a_list or key.kind == "array",
                    may_be_several=key.may_be_several,
                )
            elif flag in self.grammar.lists:
                option = option._replace(takes_a_list=True)
            options |= dict.fromkeys(map(spelling_of, spellings), option)
        return options
