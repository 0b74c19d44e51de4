"""`report.html`: one look for all three servers.

Jobs send plain data, and the server draws it. Importing this package loads no template engine.
"""

from mcp_shared.pages.publishing import REPORT, pages_to, sparing_the_answer, write_report

__all__ = ["REPORT", "pages_to", "sparing_the_answer", "write_report"]
