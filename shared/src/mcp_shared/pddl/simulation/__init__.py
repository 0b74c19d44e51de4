"""What actions do to states, in exact arithmetic: replaying a plan, and walking a state space."""
