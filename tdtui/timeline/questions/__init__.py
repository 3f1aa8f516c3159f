"""Questions about a run: when, why, and is it luck. Each is answered by learning it again."""
