"""What happened: immutable traces, their readers and their rendering."""
