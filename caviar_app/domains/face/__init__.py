"""Faces, seen through five points (after Zou and Nagy, and Allebach)."""
