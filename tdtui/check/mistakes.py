"""The catalogue of mistakes, which `check`, `quiz` and `mark` all name theirs from.

Where two fit the same numbers, the earlier is named.
"""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

from tdtui.check import variants
from tdtui.check.backups import Backup, Calculation
from tdtui.learning.algorithm import Algorithm

Made = Literal["in code", "by hand"]


class Mistake(NamedTuple):
    name: str
    fits: str
    """Follows `Yours fits`. In it and the advice, {entry} is Q(S,A) and {onward} is max Q(S′,·)."""
    advice: str
    variant: Callable[[Backup], Calculation] | None = None
    """None for a fault that no single update shows."""
    applies: Callable[[Algorithm], bool] = lambda _: True
    only: Made | None = None
    usual: bool = False
    """Whether every worksheet must tell it from the right method."""
    deliberate: str = ""
    """The method that does this on purpose, so that it is wrong only if the algorithm is given."""

    def described(self, algorithm: Algorithm) -> str:
        return _filled(self.fits, algorithm)

    def advised(self, algorithm: Algorithm) -> str:
        return _filled(self.advice, algorithm)


def _filled(text: str, algorithm: Algorithm) -> str:
    onward = "the estimate" if algorithm.waits else algorithm.target.removeprefix("R + γ·")
    here, entry = onward.replace("S′", "S"), algorithm.entry
    return text.format(entry=entry, next_entry=entry.replace("S", "S′"), onward=onward, here=here)


def _at_once(algorithm: Algorithm) -> bool:
    return not algorithm.waits


def _one_entry(algorithm: Algorithm) -> bool:
    return not algorithm.traced


def _one_step(algorithm: Algorithm) -> bool:
    return not (algorithm.waits or algorithm.traced)


def _sampled(algorithm: Algorithm) -> bool:
    return algorithm.target_needs_next_action and not algorithm.waits


def _one_step_sampled(algorithm: Algorithm) -> bool:
    return _sampled(algorithm) and not algorithm.traced


def _traced(algorithm: Algorithm) -> bool:
    return algorithm.traced


_BRACKETS = "α multiplies all of R + γ·{onward} − {entry}, and γ multiplies only {onward}."
_OWN_ENTRY = "Update the entry that the step began from, and only then move on."
_DECAY = "Each step multiplies every trace by both γ and λ."

MISTAKES = {mistake.name: mistake for mistake in (
    Mistake("no-gamma", "a target with no γ", "Multiply what comes later by γ, once for each step.",
            variants.no_gamma, usual=True),
    Mistake("no-alpha", "an update with no α", "Move only the share α of the way to the target.",
            variants.no_alpha, usual=True),
    Mistake("swapped", "α and γ in each other's places", "γ discounts the future, and α sizes the step.",
            variants.swapped, usual=True),
    Mistake("max-in-sarsa", "max Q(S′,·) in place of {onward}",
            "That is Q-learning's target; this method learns the value of the policy that it follows.",
            partial(variants.as_in, "q-learning"),
            lambda a: a.control and not (a.off_policy or a.waits), usual=True, deliberate="naive Q(λ)"),
    Mistake("sarsa-for-max", "Q(S′,A′) in place of {onward}",
            "That is SARSA's target; this method's does not depend on the action taken next.",
            partial(variants.as_in, "sarsa"), lambda a: not a.target_is_linear, usual=True),
    Mistake("wrong-row", "{here} in place of {onward}", "Bootstrap from the next state, not the present one.",
            variants.wrong_row, _at_once, usual=True),
    Mistake("old-action", "Q(S′,A) in place of {onward}", "The action that led to S′ plays no part in its value.",
            variants.old_action, lambda a: a.control and not a.waits),
    Mistake("argmax", "argmax Q(S′,·) in place of {onward}",
            "argmax gives the best action's number, and max gives its value.",
            variants.argmax, lambda a: a.off_policy, "in code"),
    Mistake("min-for-max", "min Q(S′,·) in place of {onward}",
            "Values are rewards, so the best action has the highest, even if all are negative.",
            variants.lowest, lambda a: a.off_policy),
    Mistake("next-action-not-taken", "an A′ that is not the action taken next",
            "Choose A′ once, use it in the target, and then take that same action.",
            variants.any_action, _sampled),
    Mistake("no-estimate", "a target without {onward}", "After the reward, add the discounted value of where it led.",
            variants.no_estimate, lambda a: not a.waits_for_the_end, usual=True),
    Mistake("wrong-axis", "a max over a column or the whole table, in place of {onward}",
            "Take the max over the actions of the next state alone.",
            variants.wrong_axis, lambda a: a.off_policy, "in code"),
    Mistake("terminal-value", "a terminal state that is not worth 0",
            "When the episode terminates, the target is R alone.", variants.terminal_value, _at_once, "in code"),
    Mistake("time-limit", "a time limit that is treated as the end",
            "Leave {onward} out only if terminated is true; after truncated, the state still has its value.",
            variants.time_limit, _at_once, "in code"),
    Mistake("last-update-skipped", "no update for an episode's last step",
            "Update first, and only then leave the loop.", variants.no_last_update, _at_once),
    Mistake("last-reward-lost", "a target of 0 on an episode's last step",
            "At the end, leave out only {onward}, and keep R.", variants.no_last_reward, _at_once),
    Mistake("stale-reward", "the reward of the step before", "Use the reward that this step has just given.",
            variants.stale_reward, _at_once, "in code"),
    Mistake("summed-reward", "a running total in place of R", "Use this one step's reward.",
            variants.summed_reward, _at_once, "in code"),
    Mistake("reward-left-out", "a target with no R", "The target begins with the step's reward.",
            variants.no_reward, _at_once),
    Mistake("first-reward-only", "a return of only its first reward", "Add the later rewards too, each discounted.",
            variants.first_reward_only, lambda a: bool(a.waits), usual=True),
    Mistake("one-step-target", "the one-step target in place of the return",
            "This method waits for more rewards before it trusts an estimate.",
            variants.one_step_target, lambda a: bool(a.waits), usual=True),
    Mistake("discounted-once", "γ in place of γⁿ", "An estimate that is n steps away is discounted n times.",
            variants.discounted_once, lambda a: a.waits == "for n rewards"),
    Mistake("no-subtraction", "an error with no − {entry}", "δ is the target minus the present value.",
            variants.no_subtraction, usual=True),
    Mistake("assignment", "= in place of +=", "Add α·δ to the old value.", variants.assignment, _one_entry, usual=True),
    Mistake("wrong-sign", "{entry} − target in place of target − {entry}",
            "A value moves toward its target, so δ is the target minus the value.", variants.wrong_sign, usual=True),
    Mistake("bracket-over-value", "a misplaced bracket: γ·({onward} − {entry})", _BRACKETS,
            variants.gamma_over_current, _at_once),
    Mistake("bracket-over-reward", "a misplaced bracket: γ·(R + {onward})", _BRACKETS,
            variants.gamma_over_reward, _at_once),
    Mistake("bracket-round-target", "a misplaced bracket: α·(R + γ·{onward}) − {entry}", _BRACKETS,
            variants.alpha_over_target, _one_step),
    Mistake("no-bracket", "a missing bracket: α·R + γ·{onward} − {entry}", _BRACKETS,
            variants.alpha_over_reward, _one_step),
    Mistake("weights-reversed", "1 − α in place of α", "The target has the weight α, and the old value 1 − α.",
            variants.weights_reversed, only="by hand"),
    Mistake("integer-table", "a table of whole numbers, which drops every fraction",
            "Make the table of floats, as in np.zeros(shape) or np.full(shape, 0.0).",
            variants.whole_numbers, _one_step, "in code"),
    Mistake("state-not-advanced", "an S that stays the episode's first state",
            "End each step with state = next_state.", variants.first_state_updated, _one_step, "in code"),
    Mistake("next-state-updated", "the wrong entry: {next_entry} in place of {entry}", _OWN_ENTRY,
            variants.next_state_updated, _at_once, "in code"),
    Mistake("next-action-updated", "the wrong entry: Q(S,A′) in place of Q(S,A)", _OWN_ENTRY,
            variants.next_action_updated, _one_step_sampled, "in code"),
    Mistake("next-pair-updated", "the wrong entry: Q(S′,A′) in place of Q(S,A)", _OWN_ENTRY,
            variants.next_pair_updated, _one_step_sampled, "in code"),
    Mistake("traces-kept", "traces that outlive their episode", "Set every trace to 0 before each episode.",
            variants.traces_kept, _traced),
    Mistake("traces-uncut", "traces that exploring does not cut",
            "In Watkins's Q(λ), set every trace to 0 after an action that is not greedy.",
            variants.traces_uncut, lambda a: a.traced and a.off_policy, deliberate="naive Q(λ)"),
    Mistake("no-decay", "traces that never decay", _DECAY, variants.no_decay, _traced),
    Mistake("decay-without-gamma", "traces that decay by λ alone", _DECAY,
            variants.decay_by_lambda, _traced, usual=True),
    Mistake("decay-without-lambda", "traces that decay by γ alone", _DECAY,
            variants.decay_by_gamma, _traced, usual=True),
    Mistake("no-traces", "an update of the current entry alone", "Every entry with a trace moves, by α·δ·e.",
            variants.no_traces, _traced, usual=True),
    Mistake("other-traces", "the other kind of trace",
            "A visit adds 1 to an accumulating trace, and sets a replacing one to 1.",
            variants.other_traces, _traced, usual=True),
    Mistake("decayed-too-soon", "traces that decay between the visit and the update",
            "The current entry's trace is raised by a whole 1, and used before it decays.",
            variants.decayed_first, _traced),
    Mistake("other-settings", "a right rule, but not the one that was asked for",
            "Change the program, or the options of this check.", only="in code"),
    Mistake("ties", "ties that always go to the first action",
            "Choose at random among the best actions; np.argmax always gives the first.", only="in code"),
    Mistake("epsilon-inverted", "an ε test that is the wrong way round",
            "Explore when the random number is below ε, and be greedy otherwise.", only="in code"),
    Mistake("worst-action", "a policy that takes the worst action",
            "The greedy action is the argmax, even if all values are negative.", only="in code"),
    Mistake("table-reset", "a table that is made afresh for each episode",
            "Make the table once, before the loop over episodes.", only="in code"),
    Mistake("no-reward-seen", "a run that never meets a reward",
            "Explore more, run for longer, or start from higher values.", only="in code"),
    Mistake("poor-policy", "a greedy policy that is not the best",
            "Learn for longer or explore more; if that does not help, check the program.", only="in code"),
)}  # fmt: skip


def wrong_rules(algorithm: Algorithm, made: Made) -> list[Mistake]:
    """The mistakes that show in an update of this algorithm."""
    return [
        mistake
        for mistake in MISTAKES.values()
        if mistake.variant and mistake.applies(algorithm) and mistake.only in (None, made)
    ]
