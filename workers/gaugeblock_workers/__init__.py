"""Scoring. Kept free of imports, since jailed processes load this package too."""
