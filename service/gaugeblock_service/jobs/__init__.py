"""Batches that outlive their connection. A job here is the API's, not a queue's piece of work."""
