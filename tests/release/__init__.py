"""What users stored with a released Pigpen still opens.

`files/` was written by commit 0535245, and `released.json` holds what that commit gave. `4a6f760/`
and `a275638/` were written by those commits, each with its `recorded.json`. Never make any of them
again; a new release adds a folder.
"""
