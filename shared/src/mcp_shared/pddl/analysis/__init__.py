"""What can be told of a task without searching it."""
