"""The steps around the search. Most take a request and a way to solve it, and may try others."""
