"""What runs inside the jail: loading CadQuery, running a program, and reading its part."""
