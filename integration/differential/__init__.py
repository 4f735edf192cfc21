"""Seeded random programs that must mean the same with and without an encoding."""
