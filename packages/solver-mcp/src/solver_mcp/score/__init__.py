"""The checker: it reads the rules as they are written, and knows no model and no engine."""

from solver_mcp.score.exhaustive import every_order, find_feasible
from solver_mcp.score.scoring import RuleScore, Scoring, score
from solver_mcp.score.timetables import OutOfTime

__all__ = ["OutOfTime", "RuleScore", "Scoring", "every_order", "find_feasible", "score"]
