"""Grows, prunes and explains decision trees. ID3, C4.5 and CART share one grower."""
