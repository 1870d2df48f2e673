"""Long jobs: a table, a list or a book to a folder of audio that a later run can resume."""
