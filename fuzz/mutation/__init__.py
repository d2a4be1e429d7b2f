"""Mutation testing. command.py is the way in."""
