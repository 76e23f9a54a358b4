"""Plans for one deal of Pig against copies of a simple CPU."""
