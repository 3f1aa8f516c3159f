"""A lecture as one web page, which holds frames and knows no rule."""
