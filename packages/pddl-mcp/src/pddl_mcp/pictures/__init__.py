"""Drawings of a plan: a scene for each template, and a timeline for a timed plan."""
