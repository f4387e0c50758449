"""From a report to worksheets or the terminal, and from there into the user's file."""
