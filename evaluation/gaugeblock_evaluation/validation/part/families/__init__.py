"""The claims made of each part, in a module for each property."""
