"""Printed test pages, seen as tint areas and defects (after Nguyen, Wang and Allebach)."""
