"""What the commands do. Each takes the session, and raises `InputError` to refuse."""
