"""The update rules, a file for each family. Each rule has its algorithm's record below it.

A rule is called once for each transition. In prediction A and A′ are 0: V is a Q with one action.
"""
