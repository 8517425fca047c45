"""Pools: sets of member classifiers whose outputs the other stages read."""
