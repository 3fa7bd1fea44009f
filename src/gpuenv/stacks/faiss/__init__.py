"""Faiss."""
