"""Completing a request until every PyPI package in it is known and fits. No pin moves here."""
