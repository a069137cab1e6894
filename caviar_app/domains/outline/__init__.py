"""Anything with an edge: a closed outline through points that a person can drag."""
