"""Flowers, seen through a rose curve (after Zou and Nagy)."""
