"""The search engines. They see the model only, and nothing they report is taken on trust."""
