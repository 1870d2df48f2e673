"""Making new voices: from a clip, from the official code's files, or as a blend of others."""
