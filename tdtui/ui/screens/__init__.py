"""The two screens: the stepper and the lab."""
