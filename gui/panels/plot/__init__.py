"""The Plot tab: a scatter plot of the table over the model's decision regions.

Importing pyqtgraph is slow, so the modules that the window loads at launch (`panel`, `picture`, `controller`
and what they import) leave it out. It comes in with `page` and `rendering`.
"""
