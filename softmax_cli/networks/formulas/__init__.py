"""A person's own formulas, as stages of a network. Only a problem with `let` loads the rest."""

from collections.abc import Mapping

from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Stage


class Formulas:
    """What a network calls while it is built. This is for a problem that has none."""

    def add_those_ready(self) -> None:
        """At the end of each phase."""

    def loss_again(self, renewed: Mapping[str, Stage]) -> None:
        """After the step. `renewed` has, by its old name, each stage that is worked again."""

    def finish(self) -> None:
        """Add the last, and refuse any that names what the problem lacks."""


def own_stages(net: Graph) -> Formulas:
    if not net.problem.let:
        return Formulas()
    from softmax_cli.networks.formulas.stages import OwnStages

    return OwnStages(net)
