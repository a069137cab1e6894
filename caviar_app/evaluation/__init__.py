"""Measuring a gallery, and Nagy's experiments with real or simulated operators."""
