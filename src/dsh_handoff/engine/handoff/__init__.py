"""Handing a live session off to a fresh one."""
