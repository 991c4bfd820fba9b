"""The comparison bench, worksheets, conclusions and blind verification."""
