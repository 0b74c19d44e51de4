"""Why a task has no plan, in its own terms, and what would give it one."""
