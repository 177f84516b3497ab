"""The report, tables and charts of a comparison."""
