"""Git work: review targets, and the worktrees in which agents write code."""
