"""The portfolio: it shares the cores among the engines, and checks all that they report."""
