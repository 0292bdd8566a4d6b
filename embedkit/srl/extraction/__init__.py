"""From candidates to feature columns."""
