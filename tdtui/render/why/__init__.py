"""Why a value is what it is: its history, and the chain of bootstraps behind an update."""
