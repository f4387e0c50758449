"""The search for groups in the data, whatever the method. docs/verdict.md explains it."""
