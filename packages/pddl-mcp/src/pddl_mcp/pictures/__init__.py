"""The page of a planning call."""

from pddl_mcp.pictures.plan import Exhibits, plan_page

__all__ = ["Exhibits", "plan_page"]
