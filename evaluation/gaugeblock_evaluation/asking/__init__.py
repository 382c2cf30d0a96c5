"""Asking a model for its answers to a file of tasks."""
