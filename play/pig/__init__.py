"""What both front ends know of Pig."""
