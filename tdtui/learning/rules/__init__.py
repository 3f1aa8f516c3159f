"""The update rules, a file for each family. Each rule has its algorithm's record below it.

A rule is called once for each transition. In prediction A and A′ are 0: V is a Q with one action.

| A rule may use | Which is |
|---|---|
| `agent.now.over` | whether this transition ends the episode |
| `remember`, `recall`, `forget` | a queue of the transitions that wait for their update |
| `agent.now.owed` | the length of that queue |
| `agent.powers[k]` | γᵏ |
"""
