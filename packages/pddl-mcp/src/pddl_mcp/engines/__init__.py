"""The planners, and the race among them. Nothing that they report is believed unchecked."""
