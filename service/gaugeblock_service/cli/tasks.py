"""Exporting tasks for other trainers."""

import typer

commands = typer.Typer()
