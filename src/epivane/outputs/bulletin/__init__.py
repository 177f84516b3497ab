"""The bulletin: what a forecast means, as a page and a workbook."""
