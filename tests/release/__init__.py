"""Tests that hold all later code to the released commit 0535245. Never edit this folder.

`released.json` holds what that commit gave, and `files/` what it wrote. The tests use only the
documented interface, and allow anything to be added to it. When one fails, fix the code.
"""
