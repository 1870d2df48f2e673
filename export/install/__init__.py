"""Finding, downloading and storing models."""
