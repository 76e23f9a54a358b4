"""What both front ends know of Buta no Shippo."""
