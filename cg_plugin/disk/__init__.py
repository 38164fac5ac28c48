"""Change files safely: locks, all-or-nothing writes, and recovery after a process is killed."""
