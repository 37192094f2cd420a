"""What to draw, as plain arrays and text. Every renderer reads this, and adds no meaning."""
