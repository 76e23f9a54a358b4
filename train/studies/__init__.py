"""Studies of many runs: sweeps and exploiters."""
