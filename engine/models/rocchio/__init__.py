"""Rocchio: documents as tf-idf vectors, classified by centroids or ranked for a query."""
