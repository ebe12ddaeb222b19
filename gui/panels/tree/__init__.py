"""Laying out, painting and viewing decision trees and other graphs, and the Tree panel."""
