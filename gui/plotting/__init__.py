"""Charts, legends and picture files, which the panels share.

Panels show a chart with `ChartView`, which imports pyqtgraph only when it is first needed.
"""
