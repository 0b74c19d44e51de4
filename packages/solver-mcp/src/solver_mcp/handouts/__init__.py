"""An answer as files to hand out: a CSV table, a workbook and calendars."""
