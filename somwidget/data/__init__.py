"""From the user's arrays and frames to the numbers that a map trains on, and back."""
