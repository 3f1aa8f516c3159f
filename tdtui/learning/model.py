"""The model that a planner learns: for each state and action, the outcome that it saw last."""

from tdtui.learning.agent import UNSEEN, Agent
from tdtui.learning.log import note_planned
from tdtui.learning.streams import uniform


def pair_of(agent: Agent, S: int, A: int) -> int:
    """A state and an action as one number, which indexes the model and the queue."""
    pair: int = S * agent.tables.shape[2] + A
    return pair


def entry_of(agent: Agent, pair: int) -> tuple[int, int]:
    actions: int = agent.tables.shape[2]
    return divmod(pair, actions)


def _unlink(agent: Agent, pair: int) -> None:
    """Take it off the list of the state that it used to lead to."""
    model, S_next = agent.model, agent.model.onward[pair]
    if S_next == len(model.first_into) - 1:
        return
    earlier = model.first_into[S_next]
    if earlier == pair:
        model.first_into[S_next] = model.next_into[pair]
        return
    while model.next_into[earlier] != pair:
        earlier = model.next_into[earlier]
    model.next_into[earlier] = model.next_into[pair]


def learn_model(agent: Agent, S: int, A: int, R: float, S_next: int) -> None:
    """Model(S,A) ← R, S′"""
    model, now, pair = agent.model, agent.now, pair_of(agent, S, A)
    now.R_expected, now.S_expected = model.reward[pair], model.onward[pair]
    if now.S_expected == UNSEEN:
        model.seen[now.seen] = pair
        now.seen += 1
    elif now.S_expected != S_next:
        _unlink(agent, pair)
    # The value of `end` never changes, so nobody asks what leads there.
    if now.S_expected != S_next and S_next != len(model.first_into) - 1:
        model.next_into[pair], model.first_into[S_next] = model.first_into[S_next], pair
    model.reward[pair], model.onward[pair] = R, S_next


def any_pair_seen(agent: Agent, word: int) -> tuple[int, int]:
    """Each with the same chance."""
    pair: int = agent.model.seen[int(uniform(word) * agent.now.seen)]
    return entry_of(agent, pair)


def imagine(agent: Agent, S: int, A: int) -> tuple[float, int]:
    """R and S′, from the model. The update that follows is a planned one."""
    pair = pair_of(agent, S, A)
    R, S_next = agent.model.reward[pair], agent.model.onward[pair]
    note_planned(agent.log, R, S_next)
    return R, S_next


def forget_pair(agent: Agent, pair: int) -> None:
    """For an action that an edit of the map has taken away."""
    model, seen = agent.model, agent.model.seen[: agent.now.seen]
    _unlink(agent, pair)
    model.reward[pair], model.onward[pair] = 0.0, UNSEEN
    seen[:-1] = seen[seen != pair]
    agent.now.seen -= 1


def forget_model(agent: Agent) -> None:
    model = agent.model
    for i in range(agent.now.seen):
        model.first_into[model.onward[model.seen[i]]] = UNSEEN
        model.onward[model.seen[i]] = UNSEEN
    agent.now.seen = 0
