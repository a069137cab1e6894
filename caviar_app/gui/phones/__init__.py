"""Letting phones use the open gallery, and deciding on what they send."""
