"""Charts, drawn by pyqtgraph. Panels use `ChartView`, which imports pyqtgraph when it is first needed."""
