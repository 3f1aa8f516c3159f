"""Stepping through the pseudocode, a line at a time."""

from tdtui.learning.lines_run import LAST_LINE, Progress
from tdtui.ui.actions import looking
from tdtui.ui.session import Session

PANEL = "pseudocode"


def step_line(session: Session, by: int) -> None:
    """Past a step's last line comes the next step's first."""
    stepper, display = session.stepper, session.stepper.display
    stepper.player.stop()
    stepper.follow_up()
    looking.use_panel(session, PANEL)
    step, record = stepper.timeline.step, stepper.timeline.runs[display.learner].record
    progress = None if record is None else Progress.of(record, display.line)
    if progress is not None and 0 <= progress.at + by < len(progress.places):
        display.line, display.line_step = progress.at + by, step
    elif step + by >= 0:
        stepper.player.nudge(by)
        display.line, display.line_step = 0 if by > 0 else LAST_LINE, step + by


def swap_source(session: Session) -> None:
    display = session.stepper.display
    display.source = not display.source or display.panel != PANEL
    looking.use_panel(session, PANEL)
