"""Importing an MP-Bench tree: read it, find its logs, place its items, fill its seats."""
