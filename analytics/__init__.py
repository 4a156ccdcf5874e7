"""What it adds up to: agreement and releases."""
