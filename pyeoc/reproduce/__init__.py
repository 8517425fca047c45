"""Reruns of the published experiments, with our results beside the published figures."""
