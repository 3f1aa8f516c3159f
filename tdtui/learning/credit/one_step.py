"""TD(0), SARSA, Q-learning and Expected SARSA."""

from tdtui.learning.credit.learner import Learner


class OneStep(Learner):
    """V(S) ← V(S) + α·[R + γ·V(S′) − V(S)], with Q for V in control."""

    def learn(self, rows: int) -> None:
        table, tape, lanes = self.table, self.tape.rows, self.lanes.index
        for t in range(self.tape.owed.item(0), rows):
            onward = self.bootstrap(table, tape.onward[t], tape.next_action[t], lanes, self.epsilon)
            target = tape.reward[t] + self.lanes.gamma * onward
            table.update(table.cells(tape.state[t], lanes, tape.action[t]), lanes, onward, target)
            self.close(tape.over[t], lanes)
        self.tape.owed.fill(rows)
