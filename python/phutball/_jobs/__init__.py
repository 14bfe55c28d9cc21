"""Playing games in bulk: one job, one runner, and executors."""
