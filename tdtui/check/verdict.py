"""What a check comes to."""

from dataclasses import dataclass, field
from typing import Any

from tdtui.check.judging import Finding, Judgement


@dataclass(frozen=True, repr=False)
class Verdict:
    verdict: Judgement
    """`right`, `wrong` or `unsure`."""
    report: list[str]
    """The verdict in sentences."""
    notes: list[str] = field(default_factory=list)
    mistake: str | None = None
    advice: str | None = None
    algo: str | None = None
    alpha: float | None = None
    """None also where it decays."""
    gamma: float | None = None
    lam: float | None = None
    step: int | None = None
    """The transition, from 1, whose update is the first wrong one."""
    more: dict[str, Any] = field(default_factory=dict)
    """Further fields of the JSON object."""
    finding: Finding | None = None

    def __repr__(self) -> str:
        advice = [self.advice] if self.advice else []
        return "\n".join([*self.report, *advice, *(f"Note: {note}" for note in self.notes)])

    def document(self) -> dict[str, Any]:
        names = "verdict", "mistake", "algo", "alpha", "gamma", "step", "advice", "report", "notes"
        return {name: getattr(self, name) for name in names} | {"lambda": self.lam} | self.more
