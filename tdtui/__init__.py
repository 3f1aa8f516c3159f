"""A debugger for temporal-difference learning, in the terminal. Notebooks use `tdtui.api`."""

__version__ = "2.0.0"
