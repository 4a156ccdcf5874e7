"""Agreement figures as plain functions over arrays. docs/statistics.md defines them."""
