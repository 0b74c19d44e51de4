"""Seeing a classic problem in a SEQUENCE model."""

from solver_mcp.model.recognition.classics import Recognition, recognise
from solver_mcp.model.recognition.shops import RecognisedShop

__all__ = ["RecognisedShop", "Recognition", "recognise"]
