"""Runs contenders in worker processes and reports on them, whatever they compute."""
