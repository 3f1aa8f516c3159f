"""Grids and chains, coloured by value, with what the last step did to them."""
