"""The sections of each tool's page. Those of a sample know nothing of plans or labels."""
