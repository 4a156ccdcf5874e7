"""What people think: accounts, projects, seats, drafts, submissions, and who may see them."""
