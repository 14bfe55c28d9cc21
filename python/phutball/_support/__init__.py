"""Plumbing that all the package uses: files, the terminal, tables and pickles."""
