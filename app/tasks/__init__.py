"""Long work in the background: installs, jobs, clones and designs."""
