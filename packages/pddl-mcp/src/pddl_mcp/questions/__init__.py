"""Questions about a plan: with or without a step, other plans, and a repair after a surprise."""
