"""Handing a gallery to other tools. docs/exports.md describes the formats."""
