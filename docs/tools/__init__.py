"""Makes the pages of the manual that follow from the code."""
