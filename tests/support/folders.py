def listing(folder):
    """The names in a folder, hidden ones too."""
    return sorted(path.name for path in folder.iterdir())
