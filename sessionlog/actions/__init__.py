"""What a user does. Each action decides and acts, and leaves asking and printing to its caller."""
