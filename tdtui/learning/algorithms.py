"""Every algorithm is a bootstrap target (`targets.py`) with a way to assign credit (`credit/`).

The pickers, the settings panel and `--help` all follow from this table.
"""

from dataclasses import dataclass
from typing import Literal

Credit = Literal["one-step", "n-step", "traces", "episode"]
Target = Literal["value", "sampled", "max", "expected"]


@dataclass(frozen=True)
class Algorithm:
    name: str
    title: str
    target: Target
    credit: Credit
    own_settings: tuple[str, ...]
    rival: str
    """What it is most instructive to compare with."""
    about: str

    @property
    def control(self) -> bool:
        """Whether it learns Q and acts on it, rather than learning V for a fixed policy."""
        return self.target != "value"

    @property
    def online(self) -> bool:
        """Whether each transition brings its own update, with no wait for later rewards."""
        return self.credit in ("one-step", "traces")

    @property
    def cuts_traces(self) -> bool:
        """Traces of a greedy target hold only while the agent acts greedily (Watkins)."""
        return self.target == "max" and self.credit == "traces"

    @property
    def looks_ahead(self) -> bool:
        """Whether A′ is chosen before the update, and then taken."""
        return self.target == "sampled" or self.cuts_traces


_TRACES = ("lambda", "trace")
ALGORITHMS = {
    algorithm.name: algorithm
    for algorithm in (
        Algorithm("mc", "Monte Carlo", "value", "episode", ("visits",), "td0",
                  "Waits for the end, then moves V toward each full return"),
        Algorithm("td0", "TD(0)", "value", "one-step", (), "mc",
                  "Moves V toward one reward plus the next state's value"),
        Algorithm("n-step", "n-step TD", "value", "n-step", ("n",), "td0",
                  "Moves V toward n rewards plus the value after them"),
        Algorithm("lambda-return", "λ-return", "value", "episode", ("lambda",), "td-lambda",
                  "The forward view: a blend of all n-step returns"),
        Algorithm("td-lambda", "TD(λ)", "value", "traces", _TRACES, "lambda-return",
                  "The backward view: each δ flows back along traces"),
        Algorithm("sarsa", "SARSA", "sampled", "one-step", (), "q-learning",
                  "On-policy: learns from the action that it takes next"),
        Algorithm("q-learning", "Q-learning", "max", "one-step", (), "sarsa",
                  "Off-policy: learns from the best next action"),
        Algorithm("expected-sarsa", "Expected SARSA", "expected", "one-step", (), "sarsa",
                  "Learns from the ε-greedy mean of the next actions"),
        Algorithm("n-step-sarsa", "n-step SARSA", "sampled", "n-step", ("n",), "sarsa",
                  "SARSA with n rewards before it bootstraps"),
        Algorithm("sarsa-lambda", "SARSA(λ)", "sampled", "traces", _TRACES, "sarsa",
                  "SARSA with a trace for each state and action"),
        Algorithm("q-lambda", "Q(λ)", "max", "traces", _TRACES, "sarsa-lambda",
                  "Watkins: Q-learning with traces, cut on exploring"),
        Algorithm("mc-control", "MC control", "sampled", "episode", ("visits",), "sarsa",
                  "Acts ε-greedily, and learns Q from full returns"),
    )
}  # fmt: skip
