"""A language model, for the words that the grammar refuses. Loaded only when one is configured."""
