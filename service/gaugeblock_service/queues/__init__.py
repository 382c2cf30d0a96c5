"""A queue only takes jobs, hands back verdicts and reports its health."""
